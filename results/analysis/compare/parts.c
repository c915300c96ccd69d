/* Results of `explain` on both sides: how each part of the hop changed, and which changed most. */
#include "results/analysis/compare/compare.h"

/* Boots are pooled by their logarithms, but parts add up and can be below 0. So they go as powers.
 */
#define POWER_UNIT_NS 1e7

/* NULL names the whole hop. */
static struct figure figure_of(const struct boot_result *result, const char *name)
{
	const struct hop_part *part = name ? explanation_part(result->explanation, name) : NULL;

	if (!name)
		return result->explanation->hop_ns;
	return part ? part->ns : NO_FIGURE;
}

static double power_of(const struct boot_result *result, const void *name)
{
	return exp(figure_of(result, name).median / POWER_UNIT_NS);
}

struct side {
	struct boots boots;
	struct figure ns; /* the mean, and all that the results' CIs cover */
};

/* It is unknown unless every result has it, or the parts would not add up. */
static struct side side_of(const struct boot_results *results, const char *name)
{
	struct side side = { boots_of(results, power_of, name), NO_FIGURE };

	side.ns.median = log(side.boots.mean) * POWER_UNIT_NS;
	list_for_each(result, *results) {
		const struct figure own = figure_of(result, name);

		side.ns.median = isnan(own.median) ? NAN : side.ns.median;
		side.ns.ci_low = fmin(side.ns.ci_low, own.ci_low);
		side.ns.ci_high = fmax(side.ns.ci_high, own.ci_high);
	}
	return side;
}

static struct part_change change_of(const struct boot_results *base,
				    const struct boot_results *fresh, const char *name)
{
	const struct side before = side_of(base, name), after = side_of(fresh, name);
	const double ns = after.ns.median - before.ns.median;
	struct part_change change = { NULL,
				      before.ns.median,
				      after.ns.median,
				      { ns, after.ns.ci_low - before.ns.ci_high,
					after.ns.ci_high - before.ns.ci_low, NAN } };

	if (isnan(ns) || boots_show_variation(before.boots, after.boots)) {
		const double reach_ns =
			isnan(ns) ? NAN
				  : log(boots_reach(before.boots, after.boots)) * POWER_UNIT_NS;

		change.change_ns = (struct figure){ ns, ns - reach_ns, ns + reach_ns, NAN };
	}
	return change;
}

static bool any_is_slowed(const struct boot_results *results)
{
	list_for_each(result, *results)
		if (result->explanation->contended || result->explanation->status != FIGURE_STABLE)
			return true;
	return false;
}

/* How much of a part a slow core could have added. It slows every part, the largest most. */
static double slowdown_ns(double ns)
{
	return fabs(ns) * (1 - 1 / MOST_SLOWDOWN);
}

static enum direction direction_of(const struct figure *ns)
{
	return judge_sign((struct range){ ns->ci_low, ns->ci_high });
}

void change_of_parts(const struct boot_results *base, const struct boot_results *fresh,
		     struct change *change)
{
	const struct figure hop_ns = change_of(base, fresh, NULL).change_ns;
	const double sign = copysign(1, hop_ns.median);
	double unknown_ns = hop_ns.median;
	const struct part_change *most = NULL;

	change->parts_change_ns = hop_ns.median;
	change->parts_slowed = any_is_slowed(base) || any_is_slowed(fresh);
	for (size_t id = 0; id < HOP_PART_COUNT; id++) {
		struct part_change part = change_of(base, fresh, hop_parts[id].name);

		part.name = alloc_string(hop_parts[id].name);
		if (any_is_slowed(base))
			part.change_ns.ci_high += slowdown_ns(part.base_ns);
		if (any_is_slowed(fresh))
			part.change_ns.ci_low -= slowdown_ns(part.new_ns);
		LIST_ADD(change->parts, part);
	}
	list_for_each(part, change->parts) {
		if (isnan(part->change_ns.median))
			continue;
		unknown_ns -= part->change_ns.median;
		if (!most || sign * part->change_ns.median > sign * most->change_ns.median)
			most = part;
	}
	if (most && direction_of(&hop_ns) != DIRECTION_INCONCLUSIVE &&
	    direction_of(&most->change_ns) == direction_of(&hop_ns) &&
	    sign * most->change_ns.median > sign * unknown_ns)
		change->main_part = alloc_string(most->name);
}
