"""Time the fine-tunes on each device there is, as ratios to one CPU thread. Needs no Django.

python -m tests.benchmarks.training
"""

import time

import torch

from forecasting.methods.fitting import personalise
from forecasting.methods.network import population_forecaster
from forecasting.methods.steps import recorded_steps
from physiology.methods import ao20, gas_exchange
from tests.support import files


def best_s(work, repeats=3):
    times_s = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began)
    return min(times_s)


def main():
    torch.set_num_threads(1)
    rides = [recorded_steps(files.ride_samples(day), "cycling") for day in range(180)]
    tests = [files.lab_samples(protocol) for protocol in ("ramp", "steps")]
    works = {
        "forecast, 24 h of rides": lambda device: personalise(population_forecaster(), rides[:18], device),
        "forecast, 240 h of rides": lambda device: personalise(population_forecaster(), rides, device),
        "AO20, two lab tests": lambda device: ao20.personalise(
            ao20.population_corrector(), gas_exchange.shipped_prior(), tests, device
        ),
    }
    for name, work in works.items():
        cpu_s = best_s(lambda work=work: work(torch.device("cpu")))
        print(f"{name}: {cpu_s:.2f} s on one CPU thread")
        if torch.cuda.is_available():
            cuda_s = best_s(lambda work=work: work(torch.device("cuda")))
            print(f"{name}: {cuda_s:.2f} s on {torch.cuda.get_device_name()}, {cpu_s / cuda_s:.1f} times as fast")


if __name__ == "__main__":
    main()
