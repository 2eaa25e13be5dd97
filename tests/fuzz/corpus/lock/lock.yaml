version: 1
registries:
  team: {id: abababababababababababababababababababababababababababababababab, checkpoint: 1 2 abababababababababababababababababababababababababababababababab}
skills:
  pdf: {version: 1.2.0, registry: team, publisher: RWQ, content: "tree1:abababababababababababababababababababababababababababababababab", dependencies: {notes: ^1}}
  notes: {git: "github:o/r#v1", path: a, commit: abababababababababababababababababababab, content: "tree1:abababababababababababababababababababababababababababababababab", supplement: '{"entry":"x"}'}
