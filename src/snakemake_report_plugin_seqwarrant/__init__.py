"""`snakemake --reporter seqwarrant`. Every Snakemake imports this, so it imports little."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_report_plugins.reporter import ReporterBase
from snakemake_interface_report_plugins.settings import ReportSettingsBase


@dataclass
class ReportSettings(ReportSettingsBase):  # type: ignore[misc]
    # Snakemake makes options of these, and reads only this spelling of the type.
    out: Optional[Path] = field(default=None, metadata={"help": "A new folder or .zip."})  # noqa: UP045
    with_results: bool = field(default=False, metadata={"help": "Embed every result."})
    with_inputs: bool = field(default=False, metadata={"help": "Embed results and inputs."})


class Reporter(ReporterBase):  # type: ignore[misc]
    def render(self) -> None:
        from seqwarrant.governance.project import Project
        from seqwarrant.spec.errors import UserError
        from seqwarrant.views.crate.export import export

        given = self.settings
        try:
            print(export(Project(), given.out, given.with_results, given.with_inputs))
        except UserError as error:
            raise WorkflowError(str(error)) from None
