"""A site's model that costs nothing, to fill a large table with scores."""

import numpy as np
import polars as pl

from seqwarrant.models.adapter import HEADLINE, METRICS, SUBJECT, ModelAdapter, Result


class Adapter(ModelAdapter):
    def targets(self, alleles):
        blank = pl.lit(None, pl.String)
        return alleles.with_columns(gene_id=blank, gene=blank, status=blank, cost=1e-5)

    def load(self, weights, device):
        pass

    def tasks(self, targets, reference):
        subjects = targets.select(SUBJECT.names())
        random = np.random.default_rng(subjects["pos"].head(1).to_list())
        values = random.beta(0.1, 10, len(subjects))
        rows = subjects.with_columns(
            tissue=None, metric=pl.lit(HEADLINE), value=values, offset=None
        )
        yield lambda: Result(rows.cast(METRICS), subjects)
