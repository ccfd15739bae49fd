"""The publication's formula and its steady-state curve, fitted as published: by least squares on all earlier rides."""

from math import isqrt

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.sums import scored_table
from physiology.methods.drift.terms import CURVE, CURVE_COLUMNS, FORMULA, FORMULA_WINDOWS_S, Model, term_count

COLUMNS = term_count(FORMULA) + 1
SUMS_SIZE = COLUMNS**2 + (len(CURVE_COLUMNS) + 1) ** 2
# The curve holds where the heart rate has settled: the power of the last one, two and four minutes agrees this well.
SETTLED_SHARE = 0.1
SETTLED_COLUMNS = [1 + 3 * FORMULA_WINDOWS_S.index(window_s) for window_s in (60, 120, 240)]


def published_sums(samples: Samples, scored: Integers) -> Floats:
    """Sums of products of (the formula's terms, heart rate), over all scored seconds; then the same for the curve."""
    table = scored_table(samples, scored, FORMULA)
    means_w = table[SETTLED_COLUMNS]
    settled = table[[*CURVE_COLUMNS, -1]].compress(np.ptp(means_w, axis=0) < SETTLED_SHARE * means_w[-1], axis=1)
    return np.append(table @ table.T, settled @ settled.T)


def published_fit(model: Model, sums: Floats) -> Fit:
    """From the total of `published_sums` over the rides learnt."""
    products, settled = (part.reshape(isqrt(len(part)), -1) for part in np.split(sums, [COLUMNS**2]))
    columns = [*CURVE_COLUMNS, -1] if model is CURVE else list(range(COLUMNS))
    scored = products[np.ix_(columns, columns)]
    learnt = settled if model is CURVE and settled[0, 0] else scored
    weights = np.linalg.lstsq(learnt[:-1, :-1], learnt[:-1, -1])[0].astype(float)
    residual = np.append(-weights, 1)
    error_sd_bpm = float(np.sqrt(abs(residual @ scored @ residual) / max(scored[0, 0], 1)))
    return Fit(model, weights, np.zeros((len(weights),) * 2), error_sd_bpm)
