"""Keeping a sheet's identifiers out of the signed record, and so out of all that follows."""

from collections.abc import Iterable

from seqwarrant.governance.plans.names import sample_name
from seqwarrant.governance.plans.normal import Normal, signed_row
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms, is_pseudonym
from seqwarrant.governance.project import Project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.sheet import Sample


def conceal(normal: Normal, pseudonyms: Pseudonyms, in_child: bool) -> dict[str, str]:
    """Rewrite the normal plan's samples. It returns what each changed name has become."""
    patient, names, rows = normal.plan["data_class"] == "patient", {}, []
    files = {sample.sample: normal.files.pop(sample_name(sample)) for sample in normal.readable}
    for sample in normal.readable:
        signed = sample
        # A dropped file was pseudonymised on its way into the child's sheet.
        if patient and not (in_child and is_pseudonym(sample.sample)):
            signed = pseudonyms.of_sample(sample)
            names[sample.sample] = signed.sample
        normal.files[sample_name(signed)] = files[sample.sample]
        row = signed_row(signed)
        if is_pseudonym(signed.sample):
            row["vcf_sample"] = _numbered_column(sample)
        rows.append(row)
    # The order of the sheet's names would say something of them.
    normal.samples = sorted(rows, key=lambda row: row["sample"])
    return names


def as_signed(project: Project, samples: Iterable[Sample]) -> list[Sample]:
    """A sheet's samples under each name that a warrant may know them by."""
    pseudonyms, found = Pseudonyms(project), []
    for sample in samples:
        found.append(sample)
        if pseudonym := pseudonyms.known(sample.sample):
            found.append(sample.model_copy(update={"sample": pseudonym}))
    return found


def _numbered_column(sample: Sample) -> str | None:
    if not sample.vcf:
        return None
    from seqwarrant.genome.vcf import Vcf
    from seqwarrant.steps.calling.imported import NUMBERED, sample_column

    try:
        column = sample_column(Vcf(typed_path(sample.vcf)), sample.sample, sample.vcf_sample)
    except UserError:  # No run has had this value, so pre-flight runs, and says what is wrong.
        return f"{NUMBERED}0"
    return None if column is None else f"{NUMBERED}{column + 1}"
