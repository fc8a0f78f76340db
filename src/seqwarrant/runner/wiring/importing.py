"""The workflow as a Snakemake `module`: what a project's Snakefile may do with it."""

from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile

from seqwarrant import __version__
from seqwarrant.governance.project import PLAN, RESULTS
from seqwarrant.governance.refusal import Refusal
from seqwarrant.runner import SNAKEFILE
from seqwarrant.runner.wiring.invocation import PILOT


def require_installed_copy(workflow: Any) -> str:
    """The place of the Snakefile being read: a checkout or an address, if it was deployed."""
    source = workflow.included_stack[-1]
    place: str = source.get_path_or_uri(secret_free=True)
    with workflow.sourcecache.open(source) as file:
        if file.read() != Path(SNAKEFILE).read_text():
            raise Refusal(
                "the module is not the installed workflow",
                f"{place} is not the Snakefile of the installed seqwarrant, {__version__}. Install "
                "its release, or write `from seqwarrant.runner import SNAKEFILE`, and "
                "`snakefile: SNAKEFILE`.",
            )
    return place


def require_plain_module(workflow: Any) -> None:
    """Snakemake would follow a prefix, and ignore a config, without a word."""
    module = workflow.modifier
    if module.is_main_snakefile():
        return
    if module.path_modifier.replace_prefix(result := f"{RESULTS}/variants.tsv") != result:
        raise Refusal(
            "the module moves its files",
            "Remove `prefix` and `replace_prefix` from the module: the ledger knows results by "
            "their paths. To keep them apart from other work, give the project its own folder.",
        )
    config = dict(module.globals["config"])
    if config.get(PILOT) == workflow.config_settings.config.get(PILOT):  # No other narrows a run.
        config.pop(PILOT, None)
    if config and config != load_configfile(PLAN):
        raise Refusal(
            "the module's config is not the plan",
            f"Only {PLAN} is read and signed. Make the change there, and drop the module's "
            "`config:` and any --config.",
        )


def step_of(rule: Any) -> str:
    """Its name in rules/, whatever `use rule ... as` made of it."""
    named = rule.module_globals["rules"]._rules.items()
    return str(next((name for name, use in named if _mark(use.rule) == _mark(rule)), rule.name))


def _mark(rule: Any) -> tuple[object, ...]:
    """Rules that a loop writes share their line, and differ in their outputs."""
    return rule.snakefile, rule.lineno, *map(str, rule.output)
