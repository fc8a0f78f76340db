"""OpenSpliceAI scores a variant by SpliceAI's rules."""

from seqwarrant.models.splicing import spliceai


class Adapter(spliceai.Adapter):
    info_key = "OpenSpliceAI"
