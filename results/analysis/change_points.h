/*
 * Where a series of values changes its level, by optimal partitioning with pruning (PELT: Killick,
 * Fearnhead and Eckley, 2012). Each piece is flat or a straight line, so that a slow drift is not
 * cut into steps. Give logarithms, in which a percentage is the same at every level.
 */
#pragma once

#include "common/base.h"

#define CHANGE_POINTS_LEAST_VALUES 3U

struct fitted_value {
	double value; /* the caller's; all else is set by change_points_fit() */
	double level; /* NaN for an outlier */
	bool step;    /* the first at a new level */
	bool sloping; /* part of a drift */
};

/*
 * Needs at least CHANGE_POINTS_LEAST_VALUES finite values. A jump under `least_step` is no step.
 * Returns the noise, as a standard deviation.
 */
double change_points_fit(struct fitted_value *values, size_t count, double least_step);
