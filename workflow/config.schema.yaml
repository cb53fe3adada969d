$schema: https://json-schema.org/draft/2020-12/schema
description: The shape of config.yaml. plan.py checks each parameter against its notebook.
type: object
required: [output, originals, experiments]
additionalProperties: false
properties:
  output:
    description: The folder under which the workflow writes.
    type: string
  originals:
    description: A folder or URL that holds the original files, or null to download them.
    type: [string, "null"]
  methods:
    description: Your own methods, each a name for the legends and "module:callable".
    type: [object, "null"]
    propertyNames:
      description: Letters, digits, spaces and - + , . ( ), since the name also names a folder.
      type: string
      pattern: ^[^\W_]([\w +,.()-]*[\w+)])?$
    additionalProperties:
      description: Such as my_methods:sparse_pca, with no space after the colon.
      type: string
      pattern: ^\w+(\.\w+)*:\w+(\.\w+)*$
  experiments:
    type: object
    propertyNames:
      description: The name of a notebook, which also names its target.
      pattern: ^(?!(all|full|site|originals|index|.*_full)$)[A-Za-z][A-Za-z0-9_]*$
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        title:
          type: string
        part:
          description: The heading under which the site lists the chapter.
          type: string
        parameters:
          description: Values for the notebook's cell tagged "parameters".
          type: object
        full:
          description: Adds a run on the original files, with these values changed.
          type: object
        inputs:
          description: Glob patterns of the files that the experiment reads.
          type: array
          items: {type: string}
        resources:
          description: What the job asks of a cluster, in megabytes and minutes.
          type: object
          additionalProperties: false
          properties:
            mem_mb: {type: integer, minimum: 1}
            runtime: {type: integer, minimum: 1}
