skills:
  pdf: ^1.2
  csv: {version: 2, registry: other, except-agents: [cursor]}
  notes: {source: ./notes}
