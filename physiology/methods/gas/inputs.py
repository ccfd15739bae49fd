"""What drives the models in one recording, and what they are fitted to."""

from functools import cached_property

import numpy as np

from athletes.recordings.samples import Flags, Floats, Integers, Samples
from athletes.recordings.signals import AEROBIC_LIMIT_W, bridged, held, lagged, smoothed

VO2, VCO2, HEART_RATE = "vo2_ml_min", "vco2_ml_min", "heart_rate_bpm"
POWER, CADENCE = "power_w", "cadence_rpm"
# Models answer in these units, which bring every target to between 0 and 6.
TARGET_UNITS = {VO2: 1000, VCO2: 1000, HEART_RATE: 50}
# Drive: the sensors that it is made of
DRIVES = {
    "power": (POWER,),
    "power²": (POWER,),
    "cadence²": (CADENCE,),
    "heart": (HEART_RATE,),
    "heart²": (HEART_RATE,),
    "power×heart": (POWER, HEART_RATE),
}
# Power is evened out before it is squared, since it varies far more on the road than on an ergometer.
STROKES_S = 10
FIT_STEP_S = 10
MIN_EXERCISE_S, EXERCISE_ABOVE_W = 240, 50


class Inputs:
    """Every second as it was recorded."""

    def __init__(self, samples: Samples) -> None:
        self.samples, self.rows = samples, slice(None)
        self._drives: dict[str, Floats] = {}
        self._lags: dict[tuple[str, int], Floats] = {}

    def __len__(self) -> int:
        return len(self.seconds)

    @cached_property
    def seconds(self) -> Integers:
        return self.samples.timeline_index[self.rows]

    def has(self, sensors: tuple[str, ...]) -> Flags:
        return np.isfinite(sum(self.samples[sensor][self.rows] for sensor in sensors))

    def drive(self, name: str) -> Floats:
        """On the even timeline, without gaps."""
        if name not in self._drives:
            self._drives[name] = self._prepared(self._unsmoothed(name))
        return self._drives[name]

    def lag(self, name: str, lag_s: int, delay_s: int) -> Floats:
        """Muscles begin at rest, and the heart as it is first heard."""
        if (name, lag_s) not in self._lags:
            drive = self.drive(name)
            self._lags[name, lag_s] = lagged(drive, lag_s, drive[0] * (DRIVES[name] == (HEART_RATE,)))
        return self._lags[name, lag_s][np.maximum(self.seconds - delay_s, 0)]

    def _prepared(self, values: Floats) -> Floats:
        return values

    def _unsmoothed(self, name: str) -> Floats:
        match name:
            case "power":
                return self._power
            case "power²":
                return lagged(self._power, STROKES_S) ** 2 / 4
            case "cadence²":
                return (np.minimum(self._resting_in_pauses(CADENCE), 130) / 100) ** 2
            case "heart":
                return self._heart
            case "heart²":
                return self._heart**2 / 2
            case _:
                return self._power * self._heart / 2

    @cached_property
    def _power(self) -> Floats:
        return np.minimum(self._resting_in_pauses(POWER), AEROBIC_LIMIT_W) / 100

    @cached_property
    def _heart(self) -> Floats:
        return bridged(self.samples.on_timeline(HEART_RATE)) / 50 - 2

    def _resting_in_pauses(self, sensor: str) -> Floats:
        return np.nan_to_num(held(self.samples.on_timeline(sensor, paused=0)))


class SmoothedTest(Inputs):
    """A lab test as it is fitted and scored: after the paper's Gaussian smoothing, which leaves little between rows."""

    def __init__(self, samples: Samples) -> None:
        super().__init__(samples)
        self.rows, self.unsmoothed = slice(FIT_STEP_S // 2, None, FIT_STEP_S), Inputs(samples)
        self.is_sustained = is_sustained(samples)
        self.measured = {
            target: smoothed(samples.on_timeline(target))[self.seconds] for target in TARGET_UNITS if target in samples
        }

    def _prepared(self, values: Floats) -> Floats:
        return smoothed(values)


def is_sustained(test: Samples) -> bool:
    """A sprint says too little to fit on, and so does a test with neither power nor heart rate."""
    vo2_ml_min = test[VO2]
    if POWER in test:
        is_active = test[POWER] > EXERCISE_ABOVE_W
    else:
        is_active = np.isfinite(test[HEART_RATE]) & (vo2_ml_min > 0.4 * np.nanpercentile(vo2_ml_min, 98))
    return bool((is_active & np.isfinite(vo2_ml_min)).sum() >= MIN_EXERCISE_S)
