/*
 * The estimator: which intervals give a run its times, and which runs count. It goes by the probes,
 * the CPU share and where the members were, and never by the measured value.
 */
#pragma once

#include "harness/converge/cpu_speed.h"
#include "harness/converge/measurement.h"

#define ESTIMATOR_LEAST_CPU_SHARE 0.95

enum wanted_speed {
	WANT_FULL_SPEED,
	WANT_CONTENDED,
	WANT_USUAL_CONTENDED, /* the half of the contended runs whose probes are most alike */
	WANT_ALL,	      /* --keep-all: disturbances are noted, and nothing is left out */
};

/* Classifies every run of the measurement again, and gives it its times. */
void estimator_classify(const struct measurement *measurement, const struct cpu_speed *speed,
			enum wanted_speed wanted);
