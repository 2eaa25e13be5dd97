name: sanctions-screen
version: 1.2.0
description: >-
  Screens a person, company, vessel or cryptocurrency wallet address against the US Treasury's OFAC sanctions list
  (SDN), offline. Tolerates word order, accents, punctuation and small misspellings, and returns scored matches with
  their sanctions programs and the date and digest of the list.
short_description: Screens a name or wallet address against OFAC's sanctions list.
category: compliance
license: MIT
issuer:
  name: The swpm project
use_when:
  - Checking a customer, supplier or payee before doing business with them
  - Checking a wallet address before sending cryptocurrency to it
not_for:
  - The sanctions lists of the EU, the UK or the UN
  - Tracing funds, or finding who owns a company
requirements: []
optional_dependencies:
  sanctions-list: "*"
parameters:
  type: object
  properties:
    name:
      type: string
      description: The full name of a person, organisation, vessel or aircraft, in Latin letters.
      maxLength: 400
      examples: [Orsolya Vantrekker]
    wallet:
      type: string
      description: One cryptocurrency address. Give this, `name`, or both.
      maxLength: 400
      examples: ["0x00000000000000000000000000000000Ab5aC0de"]
    threshold:
      type: number
      description: The lowest score to report. Lower finds more, and raises more false alarms.
      minimum: 0.5
      maximum: 1
      default: 0.85
      examples: [0.8]
    limit:
      type: integer
      description: How many matches to return.
      minimum: 1
      maximum: 100
      default: 10
      examples: [3]
  additionalProperties: false
returns:
  type: object
  required: [status]
  properties:
    status:
      type: string
      enum: [match, possible_match, clear, inconclusive, error]
    error: {type: string}
    match_count: {type: integer}
    matches:
      type: array
      items:
        type: object
        properties:
          entity_number: {type: integer}
          name: {type: string}
          type: {type: string}
          programs: {type: array, items: {type: string}}
          birth_dates: {type: array, items: {type: string}}
          matched: {type: string, description: The listed spelling or address that matched.}
          matched_on: {type: string, enum: [name, alias, weak_alias, wallet]}
          currency: {type: string}
          score: {type: number}
    list:
      type: object
      properties:
        source: {type: string}
        date: {type: string}
        digest: {type: string}
        entries: {type: integer}
    notes: {type: array, items: {type: string}}
examples:
  - description: A name in another script is never clear, whichever list is installed.
    arguments: {name: Иван Петров}
    result: {status: inconclusive, match_count: 0}
  - description: Nor is part of an address.
    arguments: {wallet: "0x1234"}
    result: {status: inconclusive}
constitution: |
  1. Never answer "clear" unless a real list was searched with a query that could have matched.
  2. A match is a reason for a person to review, and no finding of identity.
  3. Names and addresses stay on this machine.
