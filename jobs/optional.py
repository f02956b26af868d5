"""Steps that few runs need, so that the others do not pay for importing them."""

from importlib import import_module

from webmill.engine import Step


class OptionalSteps(dict[str, Step]):
    """A job's steps. One named "crawl.focused: steer" is found in that module when it is to run."""

    def __missing__(self, name: str) -> Step:
        module = import_module(f"{__package__}.{name.partition(':')[0]}")
        steps = (one for one in vars(module).values() if isinstance(one, Step))
        return next(step for step in steps if step.name == name)
