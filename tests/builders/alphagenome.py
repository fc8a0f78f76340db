"""A server on loopback that speaks AlphaGenome's protocol, and a genome with GRCh38's lengths."""

import random
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import pandas as pd
from alphagenome import tensor_utils
from alphagenome.data import genome, track_data
from alphagenome.models.v1 import track_data_utils
from alphagenome.protos.v1 import dna_model_pb2 as messages
from alphagenome.protos.v1 import dna_model_service_pb2 as calls
from alphagenome.protos.v1 import dna_model_service_pb2_grpc as service

from seqwarrant.genome.contigs import BUILDS

KEY = "a-key-that-must-not-leak"
LENGTH = BUILDS["GRCh38"]["21"]
BASES = "".join(random.Random(1).choices("ACGT", k=12_000))
# The service knows the first under another version, the second by name alone, and not the third.
GENES = {"PLUS": ("+", 1001, 3000), "MINUS": ("-", 5001, 7000), "NOVEL": ("+", 9001, 10000)}
_ITS_GENES = [("ID_PLUS.9", "RENAMED", "+"), ("OTHER.1", "MINUS", "-")]
LIVER = "UBERON:0001114"
_TRACKS = pd.DataFrame(
    {
        "name": list("abcde"),
        "strand": list("+-..."),
        "ontology_curie": [LIVER, LIVER, LIVER, "UBERON:0008952", "EFO:0001187"],
    }
)
_SITES = pd.DataFrame({"name": ["donor", "acceptor"] * 2, "strand": list("++--")})


def write_genome(folder):
    """Its contigs are 21, which the service calls chr21, and MT."""
    (folder / "genome.fa").write_text(f">21\n{BASES.ljust(LENGTH, 'N')}\n>MT\n{BASES}\n")
    with (folder / "genes.gtf").open("w") as file:
        for name, (strand, start, end) in GENES.items():
            about = f'gene_id "ID_{name}.2"; gene_name "{name}"; transcript_id "{name}T";'
            for kind in ("gene", "transcript", "exon"):
                file.write(f"21\tx\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{about}\n")


class Server(service.DnaModelServiceServicer):
    """Its scores are noise, seeded by the request. It first answers with each of `faults`."""

    def __init__(self):
        self.requests, self.faults, self.silent = [], [], False

    def _take(self, requests, context):
        self.requests.append(request := next(requests))
        if (key := dict(context.invocation_metadata())["x-goog-api-key"]) != KEY:
            context.abort(grpc.StatusCode.PERMISSION_DENIED, f"{key} is no key")
        if self.silent and context.add_callback((ended := threading.Event()).set):
            ended.wait(120)
        if self.faults:
            context.abort(self.faults.pop(), "not now")
        assert request.interval.chromosome == request.variant.chromosome == "chr21"
        assert 0 <= request.interval.start < request.variant.position <= request.interval.end
        return request

    def ScoreVariant(self, requests, context):
        request = self._take(requests, context)
        for scorer in request.variant_scorers:
            kind = scorer.WhichOneof("scorer")
            genes = {"center_mask": [], "splice_junction": _ITS_GENES[:1] * 2}.get(kind, _ITS_GENES)
            tracks = _SITES if "SPLICE_SITES" in str(scorer) else _TRACKS
            noise = np.random.default_rng(zlib.crc32(f"{request.variant}{scorer}".encode()))
            values = noise.random((2, len(genes) or 1, len(tracks)), np.float32)
            metadata = messages.VariantMetadata(
                variant=request.variant,
                track_metadata=track_data_utils.metadata_to_proto(tracks).metadata,
                gene_metadata=[
                    {"gene_id": id, "name": name, "strand": genome.Strand.from_str(s).to_proto()}
                    for id, name, s in genes
                ],
            )
            data = {"values": tensor_utils.pack_tensor(values)[0], "metadata": metadata}
            yield calls.ScoreVariantResponse(output={"variant_data": data})

    def PredictVariant(self, requests, context):
        """Coverage is a base's position in its own sequence, and ten times that on the minus."""
        request = self._take(requests, context)
        interval = genome.Interval.from_proto(request.interval)
        values = np.outer(np.arange(interval.start, interval.end) + 1, [1, 10, 1])
        data = track_data.TrackData(values.astype(np.float32), _TRACKS[:3], interval=interval)
        output = messages.Output(
            output_type=request.requested_outputs[0], track_data=track_data_utils.to_protos(data)[0]
        )
        yield calls.PredictVariantResponse(reference_output=output)
        yield calls.PredictVariantResponse(alternate_output=output)


@contextmanager
def serving():
    running, server = grpc.server(ThreadPoolExecutor(4)), Server()
    service.add_DnaModelServiceServicer_to_server(server, running)
    server.target = f"127.0.0.1:{running.add_insecure_port('127.0.0.1:0')}"
    running.start()
    try:
        yield server
    finally:
        running.stop(0).wait()
