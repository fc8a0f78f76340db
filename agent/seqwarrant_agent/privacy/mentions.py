"""How variants, regions and paths look in free text."""

import re

_CHR = r"chr(?:omosome)? ?(?:\d+[A-Z]?|MT|Un|[IVX]+|[MWYZ])(?:_[\w.]+)?"
_CONTIG = rf"(?:{_CHR}|N[CGTW]_\d+\.\d+|\d{{1,2}}|MT|[XYM])"
_POSITION = r"\d+(?:,\d{3})*"
_BASES = r"(?:[ACGTN]+|<[A-Z:]+>|-)"
_GAP = r"[\s:,;|_-]+"
_ARROW = r"\s*(?:>|->|\u2192|/)\s*"
_RESIDUE = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
_LETTER = "[ACDEFGHIKLMNPQRSTVWY]"

REGION = rf"(?<!\w)(?i:{_CONTIG}): ?{_POSITION} ?[-\u2013] ?{_POSITION}(?![\w>])"
# With a position. A single base's place is as telling as its allele.
_SPAN = rf"{_POSITION}(?: ?[-\u2013] ?{_POSITION})?"
_AT = rf"(?:{_GAP}|\s+(?:at\s+)?pos(?:ition)?\s+|\s+at\s+)"
PLACED = (
    rf"(?<!\w)(?i:{_CONTIG}{_AT}{_SPAN}(?:{_GAP}(?:\.|rs\d+))?(?:{_GAP})?{_BASES}"
    rf"(?:{_ARROW}|\s+to\s+|{_GAP}){_BASES}(?!\w)"
    rf"|(?<=\w:){_POSITION}[:\s]?{_BASES}[>:]{_BASES}(?!\w)"  # On a contig of any name.
    rf"|(?:{_CHR}{_AT}|{_CONTIG}:)(?=[\d,]{{3}}){_POSITION}"
    r"(?!\w|,\d|\s*(?:[-\u2013]|to|and|\s)\s*\d))"  # Not the start of a region.
)
NAMED = (
    r"(?<![^\W_])(?:(?i:rs\d+|[VR]CV\d{6,}|COS[MV]\d+)"
    r"|[cgmnr]\.[-*(]?\d[\d_+*()-]*(?i:[ACGTU]+>[ACGTU]+|(?:del|dup|ins|inv)[a-z]*)?"  # HGVS
    rf"|(?:p\.\(?)?(?:(?i:{_RESIDUE})\d+(?i:{_RESIDUE}|Ter|fs|del|dup|[*=])"
    # Protein changes, as in V600E. S100B is a gene.
    rf"|(?i:(?!S100[A-Z]){_LETTER}\d\d+(?:{_LETTER}|fs|del|dup|[*=X])))"
    rf"|[A-Z][A-Z0-9-]+ {_LETTER}\d{_LETTER}"  # With one digit, only after a gene: C1S is one too.
    rf"|p\.\(?{_LETTER}\d+[\w*=]+|(?:\u0394|(?i:delta) ?){_LETTER}\d+"
    r"|\d+(?:del|dup|ins)[ACGT]*"
    r"|[A-Z][A-Z0-9-]+ ?\*\d+[\d:]*"  # Star alleles.
    rf"|\d*[ACGT]+\s*(?:>|->|\u2192)\s*[ACGT]+|\d{{3}}\s+[ACGT]+(?:/|\s+to\s+)[ACGT]+"
    r"|[01][/|][12])(?![^\W_])"
)
VARIANT = re.compile(f"{PLACED}|{NAMED}")

_PART = r"[^\s'\"`<>()\[\]{},;:=]"
_ENDING = (
    r"(?i:bam|cram|sam|[bv]cf|fa|fna|fasta|fq|fastq|gtf|gff3?|bed|ped|fam|[ct]sv|xlsx|txt|sif|b?gz)"
)
# The layout is the product's own, so only the samples' names in it are secret.
OWN_PATH = (
    rf"(?<![\w./-])(?:(?:results|logs|audit|work)/{_PART}*[\w/]|config/(?:config|policy)\.yaml"
    # The inputs' logical names.
    r"|(?:(?:sample|source)\.[\w.-]+\.(?:reads|vcf)|reference\.fasta|regions\.bed)(?!\.?\w))"
)
PATH = (
    rf"(?<!{_PART})(?:[a-z][a-z\d+]*://[^\s'\"<>]*[\w/]|(?:[\w.-]+/){{2,}}{_PART}*[a-z_]{_PART}*\w"
    rf"|(?:~\w*|\.\.?)?/(?!/){_PART}*[\w/]|[A-Za-z]:\\{_PART}*\w"
    rf"|{_PART}+\.{_ENDING}(?:\.[a-z]{{2}}i)?(?!\w))"
)
