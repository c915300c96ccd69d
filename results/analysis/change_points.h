/*
 * Where a series of values changes its level, by optimal partitioning (Jackson and others, 2005).
 * Each piece is flat or a straight line, so that a slow drift is not cut into steps. Give
 * logarithms, in which a percentage is the same at every level.
 */
#pragma once

#include "common/base.h"

#define CHANGE_POINTS_LEAST_VALUES 3U

struct fitted_value {
	double value; /* the caller's; all else is set by change_points_fit() */
	double level; /* NaN for an outlier */
	double error; /* the standard error of the level, for a scatter of 1 */
	bool step;    /* the first at a new level */
	bool sloping; /* part of a drift */
};

/*
 * Needs at least CHANGE_POINTS_LEAST_VALUES finite values. A jump under `least_step` is no step.
 * Returns the noise, as a standard deviation.
 */
double change_points_fit(struct fitted_value *values, size_t count, double least_step);

/* The standard deviation of fitted values about their levels. A step that was missed adds to it. */
double change_points_scatter(const struct fitted_value *values, size_t count);
