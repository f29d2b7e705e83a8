from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test


def run(machine, *, examples, steps):
    """The same steps every time. Threads make a run hard to repeat exactly, so a failure is not shrunk."""
    chosen = settings(
        phases=[Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=examples,
        stateful_step_count=steps,
    )
    run_state_machine_as_test(machine, settings=chosen)
