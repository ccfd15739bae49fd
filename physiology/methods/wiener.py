"""Gas exchange from power, cadence and heart rate, as a Wiener model (Artiga Gonzalez, Bertschinger and Saupe, 2016).

A linear block feeds a piecewise-linear output. Our linear block is a weighted sum of first-order lags with fixed time
constants, so it is stable whatever the fit. One test cannot identify the weights, so an athlete's fit is the most
probable one under a population prior. There is one set of weights for each combination of sensors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import held, lagged

GASES = ("vo2_ml_min", "vco2_ml_min")
LAGS_S = {"power_w": (15, 40, 120, 500), "cadence_rpm": (15, 60), "heart_rate_bpm": (3, 30, 200)}
# Best first: each second is estimated by the first combination whose sensors all have a reading.
SENSOR_SETS = (
    ("power_w", "cadence_rpm", "heart_rate_bpm"),
    ("power_w", "heart_rate_bpm"),
    ("power_w", "cadence_rpm"),
    ("power_w",),
    ("heart_rate_bpm",),
)
KNOTS_L_MIN = np.array([1.0, 2.0, 3.0, 4.0])
# Power beyond this is anaerobic for anyone, and does not speed up oxygen uptake.
AEROBIC_LIMIT_W = 650
RESTING_ML_MIN = 200
OWN = "own "
FIT_STEP_S = 5
MIN_FITTED_S = 200
FIT_ITERATIONS = 4
# Errors stay alike for minutes, so each sample counts as if it were far noisier than it is.
SAMPLE_NOISE_L_MIN = 1.0
WIDE_WEIGHT_SD, WIDE_BEND_SD = 1.0, 0.05
RIDER_SHRINK = 0.25
SHARED_VARIANCE = 0.05

# Keyed by `part_name`, after OWN for an athlete's own: the linear block's weights, then the output's bends at the knots
Weights = Mapping[str, Floats]


@dataclass(frozen=True)
class Prior:
    means: Weights
    covariances: Mapping[str, Floats]


def part_name(gas: str, sensors: Sequence[str]) -> str:
    return f"{gas}:{'+'.join(sensors)}"


def estimate_ml_min(weights: Weights, samples: Samples, gas: str = "vo2_ml_min") -> Floats:
    """One value per sample; NaN where there is neither power nor heart rate."""
    estimate_l_min, terms = np.full(len(samples), np.nan), _terms(samples)
    # An athlete's own weights for fewer sensors are better than the population's for more.
    for owner, sensors in product((OWN, ""), SENSOR_SETS):
        part = weights.get(owner + part_name(gas, sensors))
        if part is not None and np.isnan(estimate_l_min).any() and all(sensor in samples for sensor in sensors):
            output_l_min, _ = _respond(part, _design(terms, sensors))
            estimate_l_min = np.where(np.isnan(estimate_l_min), output_l_min, estimate_l_min)
    return np.maximum(1000 * estimate_l_min, RESTING_ML_MIN)


def fit(prior: Prior, tests: Sequence[Samples]) -> Weights:
    """The population's weights, and the athlete's own for each combination of sensors that the tests have."""
    if not any("vco2_ml_min" in test for test in tests):
        tests = [_with_typical_vco2(prior, test) for test in tests]
    terms, weights = [_terms(test) for test in tests], dict(prior.means)
    for gas, sensors in product(GASES, SENSOR_SETS):
        name, (design, measured_l_min) = part_name(gas, sensors), _rows(tests, terms, gas, sensors)
        if len(design) * FIT_STEP_S >= MIN_FITTED_S:
            weights[OWN + name] = _most_probable(prior.means[name], prior.covariances[name], design, measured_l_min)
    return weights


def _with_typical_vco2(prior: Prior, test: Samples) -> Samples:
    """The population's exchange ratio on the measured VO2, which keeps the two estimates in proportion."""
    vo2_ml_min, vco2_ml_min = (estimate_ml_min(prior.means, test, gas) for gas in GASES)
    return Samples(test.time_s, {**test.channels, "vco2_ml_min": test["vo2_ml_min"] * vco2_ml_min / vo2_ml_min})


def fit_prior(riders: Sequence[Sequence[Samples]]) -> Prior:
    """The mean is one fit to everybody; the covariance is the spread of the riders' own fits around it."""
    terms = [[_terms(test) for test in tests] for tests in riders]
    means, covariances = {}, {}
    for gas in GASES:
        for sensors in SENSOR_SETS:
            every = (_rows(tests, own, gas, sensors) for tests, own in zip(riders, terms, strict=True))
            rows = [(design, measured) for design, measured in every if len(measured)]
            if not rows:
                raise ValueError(f"No test has {gas} together with {', '.join(sensors)}.")
            wide = np.diag(np.repeat([WIDE_WEIGHT_SD, WIDE_BEND_SD], [rows[0][0].shape[1], len(KNOTS_L_MIN)]) ** 2)
            mean = _most_probable(np.zeros(len(wide)), wide, *map(np.concatenate, zip(*rows, strict=True)))
            spread = np.array([_most_probable(mean, RIDER_SHRINK * wide, *own) for own in rows]) - mean
            name = part_name(gas, sensors)
            means[name] = mean
            covariances[name] = spread.T @ spread / len(rows) + SHARED_VARIANCE * RIDER_SHRINK * wide
    return Prior(means, covariances)


def _terms(samples: Samples) -> dict[str, Floats]:
    """Each sensor through its lags, as (sample, lag), with NaN where the sensor has no reading."""
    heart = held(samples.on_timeline("heart_rate_bpm")) / 50 - 2
    first_heart = heart[np.isnan(heart).argmin()]
    inputs = {
        "power_w": (np.minimum(held(samples.on_timeline("power_w", paused=0)), AEROBIC_LIMIT_W) / 100, 0.0),
        "cadence_rpm": ((np.minimum(held(samples.on_timeline("cadence_rpm", paused=0)), 130) / 100) ** 2, 0.0),
        "heart_rate_bpm": (heart, first_heart),
    }
    terms = {}
    for sensor, (values, start) in inputs.items():
        lags = [lagged(np.where(np.isnan(values), start, values), lag_s, start) for lag_s in LAGS_S[sensor]]
        terms[sensor] = np.column_stack(lags)[samples.timeline_index]
        terms[sensor][np.isnan(samples[sensor])] = np.nan
    return terms


def _design(terms: Mapping[str, Floats], sensors: Sequence[str]) -> Floats:
    return np.column_stack([np.ones(len(terms[sensors[0]])), *(terms[sensor] for sensor in sensors)])


def _rows(
    tests: Sequence[Samples], terms: Sequence[Mapping[str, Floats]], gas: str, sensors: Sequence[str]
) -> tuple[Floats, Floats]:
    design = np.concatenate([_design(own, sensors)[::FIT_STEP_S] for own in terms])
    measured_l_min = np.concatenate([test[gas][::FIT_STEP_S] for test in tests]) / 1000
    known = np.isfinite(design.sum(axis=1) + measured_l_min)
    return design[known], measured_l_min[known]


def _respond(weights: Floats, design: Floats) -> tuple[Floats, Floats]:
    """The output, and how far the linear block is above each knot."""
    linear = design @ weights[: design.shape[1]]
    above = np.maximum(linear[:, None] - KNOTS_L_MIN, 0)
    return linear + above @ weights[design.shape[1] :], above


def _most_probable(mean: Floats, covariance: Floats, design: Floats, measured_l_min: Floats) -> Floats:
    """Gauss-Newton steps from the prior's mean."""
    weights, precision = mean, np.linalg.inv(covariance) * SAMPLE_NOISE_L_MIN**2
    for _ in range(FIT_ITERATIONS):
        output_l_min, above = _respond(weights, design)
        slope = 1 + (above > 0) @ weights[design.shape[1] :]
        jacobian = np.column_stack([design * slope[:, None], above])
        pull = jacobian.T @ (measured_l_min - output_l_min) + precision @ (mean - weights)
        weights = weights + np.linalg.solve(jacobian.T @ jacobian + precision, pull)
    return weights
