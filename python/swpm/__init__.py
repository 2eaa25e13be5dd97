"""Find, declare, validate and call a project's skills through libswpm.

    with swpm.Project() as project:
        result = project.call("sanctions-screen", {"name": "Example Trading"})
"""

from ._errors import Error, InvalidArguments, NeedsConsent, Refused, UsageError
from ._library import library as _library
from ._project import Project

__all__ = ["Error", "InvalidArguments", "NeedsConsent", "Project", "Refused", "UsageError"]
__version__: str = _library.swpm_version().decode()
