#include "harness/with/with.h"

#include <math.h>

#include "common/text.h"

static const struct with_kind with_none = { "none" };

/* A point names them in this order, so add rows at the end. */
static const struct with_kind *const kinds[] = {
	&with_none,	  &with_seccomp, &with_ibpb,	  &with_ssbd, &with_vector,
	&with_namespaces, &with_cgroup,	 &with_neighbour, &with_spin,
};

_Static_assert(COUNT_OF(kinds) <= WITH_MOST_KINDS, "WITH_MOST_KINDS is too small");

#define for_each_row(row, bits)                                 \
	for (size_t(row) = 0; (row) < COUNT_OF(kinds); (row)++) \
		if ((bits)&1U << (row))

const char *with_name(size_t index)
{
	return index < COUNT_OF(kinds) ? kinds[index]->name : NULL;
}

/* Cuts `part` at its colon. */
static int parse_part(char *part, struct with_setting *with, struct error *err)
{
	const char *name = strsep(&part, ":");
	const int row = choice_find(with_name, "value", name, err);

	if (row < 0)
		return row;

	const struct with_kind *kind = kinds[row];

	if (with->kinds & 1U << row)
		return error_set(err, -EINVAL, "'%s' is given twice in one combination", name);
	with->kinds |= 1U << row;
	if (!kind->parse)
		return part ? error_set(err, -EINVAL, "nothing may follow '%s'", name) : 0;
	if (!part)
		return error_set(err, -EINVAL, "'%s' needs a value, as in %s", name, kind->example);
	if (kind->parse(part, &with->arguments[row], err) < 0)
		return error_wrap(err, -EINVAL, "%s", name);
	return 0;
}

int with_parse(const char *text, struct with_setting *with, struct ring_spec *spec,
	       struct error *err)
{
	SCOPED_FREE char *copy = alloc_string(text);
	int rc = 0;

	*with = (struct with_setting){ 0 };
	for (char *rest = copy; rest && rc == 0;)
		rc = parse_part(text_trim(strsep(&rest, "+")), with, err);
	with->kinds &= ~1U; /* none adds nothing */
	for_each_row(row, with->kinds) {
		if (kinds[row]->configure)
			kinds[row]->configure(spec, with->arguments[row]);
	}
	return rc;
}

char *with_format(const struct with_setting *with)
{
	struct text text = { 0 };

	for_each_row(row, with->kinds ? with->kinds : 1U) {
		SCOPED_FREE char *argument =
			kinds[row]->format ? kinds[row]->format(with->arguments[row]) : NULL;

		text_add_item(&text, "+", "%s%s%s", kinds[row]->name, argument ? ":" : "",
			      argument ? argument : "");
	}
	return text_take(&text);
}

int with_check(const struct with_setting *with, const struct machine *machine,
	       const struct ring_spec *spec, const struct cpuset *cpus, struct error *err)
{
	for_each_row(row, with->kinds) {
		const struct with_use use = { machine, spec, *cpus, with->arguments[row],
					      kinds[row]->variant };
		const int rc = kinds[row]->check ? kinds[row]->check(&use, err) : 0;

		if (rc < 0)
			return rc;
	}
	return 0;
}

int with_open(struct with_uses *uses, const struct with_setting *with,
	      const struct machine *machine, const struct ring_spec *spec, struct member_hook *last,
	      struct error *err)
{
	if (with->kinds)
		uses->uses = alloc_zeroed(COUNT_OF(kinds), sizeof(*uses->uses));
	for_each_row(row, with->kinds) {
		struct with_use *use = &uses->uses[row];

		*use = (struct with_use){ machine,
					  spec,
					  ring_pinned_cpus(spec),
					  with->arguments[row],
					  kinds[row]->variant,
					  .hook = kinds[row]->hook };
		use->hook.context = use;
		last->next = &use->hook;
		last = &use->hook;
		uses->opened |= 1U << row;

		const int rc = kinds[row]->open ? kinds[row]->open(use, err) : 0;

		uses->load = MAX(uses->load, use->load);
		if (rc < 0)
			return rc;
	}
	return 0;
}

double with_short_cpu_share(const struct with_uses *uses)
{
	double least = NAN;

	for_each_row(row, uses->opened)
		if (kinds[row]->short_cpu_share)
			least = fmin(least, kinds[row]->short_cpu_share(&uses->uses[row]));
	return least;
}

void with_close(struct with_uses *uses)
{
	for_each_row(row, uses->opened) {
		if (kinds[row]->close)
			kinds[row]->close(&uses->uses[row]);
	}
	free(uses->uses);
	*uses = (struct with_uses){ 0 };
}
