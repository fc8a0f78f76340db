tool_id: blastn
display_name: BLAST (nucleotide)
description: Searches one of the service's databases for DNA or RNA sequences, with NCBI BLAST+.
inputs_schema:
  type: object
  required: [sequence, database]
  properties:
    sequence:
      type: string
      format: nucleotides
      minLength: 1
      maxLength: 1000000
      description: FASTA of up to 1,000 records, or bases alone.
    database: {type: string, format: fixed, description: A database's name.}
    task:
      enum: [auto, megablast, dc-megablast, blastn, blastn-short]
      default: auto
      description: auto is blastn-short for a query under 50 bases, and megablast for the rest.
    evalue: {type: number, exclusiveMinimum: 0, maximum: 1000, default: 10}
    max_targets:
      type: integer
      minimum: 1
      maximum: 5000
      default: 500
      description: The most database sequences kept for each query.
outputs_schema:
  type: object
  required: [queries, total, hits]
  properties:
    queries:
      type: array
      items: {type: object, required: [name, length, task, hits]}
    total: {type: integer, description: The rows of hits.tsv.}
    hits:
      type: array
      maxItems: 100
      description: Each query's best. Positions count from 1, and include both ends.
      items:
        type: object
        required: [query, subject, identity, length, evalue, bit_score]
        properties:
          query: {type: string}
          query_number: {type: integer}
          subject: {type: string}
          subject_title: {type: string}
          identity: {type: number, description: In percent.}
          length: {type: integer}
          mismatches: {type: integer}
          gap_opens: {type: integer}
          query_start: {type: integer}
          query_end: {type: integer}
          subject_start: {type: integer, description: Above subject_end on the minus strand.}
          subject_end: {type: integer}
          strand: {enum: [plus, minus]}
          evalue: {type: number}
          bit_score: {type: number}
fixed:
  database:
    build: [seqwarrant, step, steps.tools.blast.database, --fasta, "{source}", --out, "{out}"]
command: [
  seqwarrant, step, steps.tools.blastn.blastn, --sequence, "{sequence}", --database, "{database}",
  [--task, "{task}"], [--evalue, "{evalue}"], [--max-targets, "{max_targets}"],
  --threads, "{threads}", --result, "{result}",
]
programs: [blastn, makeblastdb]
outputs: [hits.tsv]
resources: {cpu: 1, ram_gb: 2, minutes: 10}
