from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test


def run(machine, *, examples, steps):
    """Threads make a run hard to repeat exactly, so a failure is not shrunk."""
    chosen = settings(phases=[Phase.generate], max_examples=examples, stateful_step_count=steps)
    run_state_machine_as_test(machine, settings=chosen)
