"""Time in zone for the demo's simulated riders, with and without a plan.

python -m tests.benchmarks.pacing
"""

from coaching.simulator.seasons import STORIES
from tests.support.pacing_trial import trial

if __name__ == "__main__":
    for daily_sd_bpm in (2, 5):
        for zone in (2, 3):
            shares, time_error = trial([story.body for story in STORIES], zone, daily_sd_bpm, days=3)
            figures = "; ".join(f"{way} {share:.0%}" for way, share in shares.items())
            print(f"Zone {zone}, days that differ by {daily_sd_bpm} bpm: {figures}; time off by {time_error:.1%}")
