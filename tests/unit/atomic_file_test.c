/* Which files may be replaced. */
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/atomic_file.h"

static int put_word(FILE *out, const void *word, UNUSED struct error *err)
{
	fputs(word, out);
	return 0;
}

/* Creates the file that `path` is a template for, as an input in `format`. */
static void make_input(char *path, const char *format)
{
	const int fd = mkstemp(path);

	assert_true(fd >= 0);
	atomic_file_protect(fd, format);
	close(fd);
}

TEST(an_input_is_released_only_in_its_own_format)
{
	char path[] = "/tmp/ctxbench-input-XXXXXX";
	struct error err;

	make_input(path, "json");
	assert_false(atomic_file_release(path, "csv"));
	assert_int_equal(atomic_file_write(path, put_word, "new", &err), -EINVAL);
	assert_false(atomic_file_has_content(path));
	assert_true(atomic_file_release(path, "json"));
	assert_int_equal(atomic_file_write(path, put_word, "new", &err), 0);
	assert_true(atomic_file_has_content(path));
	unlink(path);
}

/* ext4 and XFS give the next new file the inode that was freed. */
TEST(a_deleted_input_does_not_block_later_saves)
{
	char path[] = "/tmp/ctxbench-input-XXXXXX";
	struct error err;

	make_input(path, NULL);
	unlink(path);
	for (int save = 0; save < 3; save++)
		assert_int_equal(atomic_file_write(path, put_word, "new", &err), 0);
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_input_is_released_only_in_its_own_format),
		cmocka_unit_test(a_deleted_input_does_not_block_later_saves),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
