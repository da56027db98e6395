"""Makes empty modules that `import` finds, to be filled by running a work's code in them."""

import sys
from pathlib import Path
from types import ModuleType


def install_modules(modules: list[tuple[str, list[str]]]) -> list[ModuleType]:
    """Make a module for each file name, importable under each of the names that come with it."""
    made = [_new_module(file, names[0]) for file, names in modules]
    homes = {name: made[at] for at, (_, names) in enumerate(modules) for name in names}
    for name in sorted(homes):  # a package comes before what is in it
        _install(name, homes[name])
    return made


def attribute_owner(name: str, modules: list[ModuleType]) -> ModuleType:
    """Give the first module, beginning with the last, that has a name of its own.

    That is the one which defines it, where others only import it.
    """
    having = [module for module in (modules[-1], *modules) if name in vars(module)]
    defining = (m for m in having if getattr(vars(m)[name], "__module__", "") == m.__name__)
    return next(defining, having[0] if having else modules[-1])


def _new_module(file: str, name: str) -> ModuleType:
    module, file = ModuleType(name), file.rpartition("/")[2]
    module.__package__ = name if file == "__init__.py" else name.rpartition(".")[0]
    module.__file__ = str(_folder(module.__package__) / file)
    if file == "__init__.py":
        module.__path__ = [str(_folder(name))]
    return module


def _install(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    if parent:
        if parent not in sys.modules:
            _install(parent, ModuleType(parent))
        vars(sys.modules[parent]).setdefault("__path__", [str(_folder(parent))])
        setattr(sys.modules[parent], child, module)


def _folder(package: str) -> Path:
    """Give where a package would be, among the assignment's files."""
    return Path.cwd().joinpath(*package.split("."))
