// Turns GloVe, as JSON on standard input, into the table that docs/formats/word-vectors.md describes.
import { writeFileSync } from "node:fs";

const MAX_BYTES = 6_000_000;
const MAGIC = "swpm-vectors 1\n\0";
const SOURCE_DIMENSIONS = 100;
const DROPPED_DIRECTIONS = 2; // The strongest say how common a word is, and little of what it means.
const DIMENSIONS = 96;
const VECTOR_SCALE = 256;
const WEIGHT_SCALE = 64;

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

// The source lists words from the commonest down, so the table is a prefix of it.
async function readCommonestWords(input) {
  const words = [];
  let bytes = MAGIC.length + 8;
  let rank = 0;
  let pending = "";
  for await (const chunk of input.setEncoding("latin1")) {
    const entries = (pending + chunk).split(/(?<=\d\]),(?=")/);
    pending = entries.pop();
    for (const entry of entries) {
      rank++;
      const [, word, numbers] = /^"([a-z]{2,})":(\[.*\])$/.exec(entry) ?? [];
      if (!word) continue;
      bytes += DIMENSIONS + 1 + 4 + word.length + 1;
      if (bytes > MAX_BYTES) return words;
      words.push({ word, rank, vector: Float64Array.from(JSON.parse(numbers).slice(0, SOURCE_DIMENSIONS)) });
    }
  }
  throw new Error("the source ended early");
}

// Zipf's law, in Mandelbrot's form: how often a word occurs in running text, up to a factor.
const frequency = ({ rank }) => 1 / (rank + 30);

function centre(words) {
  const total = words.reduce((sum, word) => sum + frequency(word), 0);
  for (let i = 0; i < SOURCE_DIMENSIONS; i++) {
    const mean = words.reduce((sum, word) => sum + frequency(word) * word.vector[i], 0) / total;
    for (const { vector } of words) vector[i] -= mean;
  }
}

function covariance(words) {
  const rows = Array.from({ length: SOURCE_DIMENSIONS }, () => new Float64Array(SOURCE_DIMENSIONS));
  for (const word of words) {
    const { vector } = word;
    for (let i = 0; i < SOURCE_DIMENSIONS; i++) {
      const row = rows[i];
      const factor = frequency(word) * vector[i];
      for (let j = 0; j < SOURCE_DIMENSIONS; j++) row[j] += factor * vector[j];
    }
  }
  return rows;
}

function project(directions, vector) {
  const result = new Float64Array(directions.length);
  for (let i = 0; i < directions.length; i++) {
    const direction = directions[i];
    for (let j = 0; j < vector.length; j++) result[i] += direction[j] * vector[j];
  }
  return result;
}

// The eigenvectors of a symmetric matrix, strongest first, by power iteration.
function principalDirections(matrix, count) {
  const found = [];
  while (found.length < count) {
    let direction = Float64Array.from(matrix, (_, i) => Math.sin(found.length + i * i + 1));
    for (let round = 0; round < 200; round++) {
      direction = project(matrix, direction);
      project(found, direction).forEach((overlap, k) => {
        for (let i = 0; i < direction.length; i++) direction[i] -= overlap * found[k][i];
      });
      const length = Math.hypot(...direction);
      direction = direction.map((value) => value / length);
    }
    found.push(direction);
  }
  return found;
}

// A word says more the rarer it is, and the further it lies from the centre.
function weigh(words) {
  const lengths = words.map(({ vector }) => Math.sqrt(dot(vector, vector)));
  const median = Float64Array.from(lengths).sort()[lengths.length >> 1];
  words.forEach((word, i) => {
    word.length = lengths[i];
    word.weight = (Math.log(word.rank / 10 + 1) / Math.log(10_000)) * (word.length / median);
  });
}

function encode(words) {
  const clamp = (value, low, high) => Math.min(Math.max(Math.round(value), low), high);
  const numbers = Buffer.alloc(8 + 4 * words.length);
  numbers.writeUInt32LE(words.length, 0);
  numbers.writeUInt32LE(DIMENSIONS, 4);
  words.reduce((offset, { word }, i) => (numbers.writeUInt32LE(offset, 8 + 4 * i), offset + word.length + 1), 0);
  const vectors = words.map(({ vector, length }) =>
    Buffer.from(Int8Array.from(vector, (value) => clamp((VECTOR_SCALE * value) / length, -127, 127)).buffer),
  );
  const weights = Buffer.from(words.map(({ weight }) => clamp(WEIGHT_SCALE * weight, 1, 255)));
  const spellings = Buffer.from(words.map(({ word }) => `${word}\0`).join(""));
  return Buffer.concat([Buffer.from(MAGIC), numbers, ...vectors, weights, spellings]);
}

const words = await readCommonestWords(process.stdin);
centre(words);
const directions = principalDirections(covariance(words), DROPPED_DIRECTIONS + DIMENSIONS).slice(DROPPED_DIRECTIONS);
for (const word of words) word.vector = project(directions, word.vector);
weigh(words);
words.sort((a, b) => (a.word < b.word ? -1 : 1));
writeFileSync(process.argv[2], encode(words));
