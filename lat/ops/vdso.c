#include "lat/ops/op.h"

#include <link.h>
#include <sys/auxv.h>

#include "common/text.h"

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;

/* Addresses come from the kernel as integers. NOLINTBEGIN(performance-no-int-to-ptr) */

static vdso_function *find_in(uintptr_t image, const elf_section *symbols,
			      const elf_section *strings, const char *name)
{
	const elf_symbol *table = (const elf_symbol *)(image + symbols->sh_offset);
	const char *names = (const char *)(image + strings->sh_offset);
	const uintptr_t bias = image + symbols->sh_offset - symbols->sh_addr;

	for (size_t i = 0; i < symbols->sh_size / sizeof(*table); i++)
		if (table[i].st_shndx != SHN_UNDEF && text_equal(names + table[i].st_name, name))
			return (vdso_function *)(bias + table[i].st_value);
	return NULL;
}

/* The kernel maps the whole file, section headers included, so no hash table need be walked. */
vdso_function *vdso_find(const char *name)
{
	const uintptr_t image = getauxval(AT_SYSINFO_EHDR);

	if (!image)
		return NULL;

	const elf_header *header = (const elf_header *)image;
	const elf_section *sections = (const elf_section *)(image + header->e_shoff);

	for (size_t i = 0; i < header->e_shnum; i++)
		if (sections[i].sh_type == SHT_DYNSYM)
			return find_in(image, &sections[i], &sections[sections[i].sh_link], name);
	return NULL;
}

/* NOLINTEND(performance-no-int-to-ptr) */
