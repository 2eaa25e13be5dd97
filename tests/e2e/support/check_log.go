// Checks a registry's checkpoint, tiles and entries with Go's own sumdb packages.
// Arguments: the registry's folder, the log's verifier key, and a file with an earlier checkpoint.
package main

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type folder string

func (folder) Height() int                     { return 8 }
func (folder) SaveTiles([]tlog.Tile, [][]byte) {}

// Go's paths name the height, and call the entries "data".
func (f folder) read(tile tlog.Tile) []byte {
	path := strings.NewReplacer("tile/8/data/", "tile/entries/", "tile/8/", "tile/").Replace(tile.Path())
	return must(os.ReadFile(filepath.Join(string(f), path)))
}

func (f folder) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	for _, tile := range tiles {
		data = append(data, f.read(tile))
	}
	return
}

func openCheckpoint(path string, verifier note.Verifier) (tree tlog.Tree) {
	lines := strings.Split(must(note.Open(must(os.ReadFile(path)), note.VerifierList(verifier))).Text, "\n")
	tree.N = must(strconv.ParseInt(lines[1], 10, 64))
	copy(tree.Hash[:], must(base64.StdEncoding.DecodeString(lines[2])))
	return
}

func main() {
	registry, verifier := folder(os.Args[1]), must(note.NewVerifier(os.Args[2]))
	tree := openCheckpoint(filepath.Join(os.Args[1], "checkpoint"), verifier)
	earlier := openCheckpoint(os.Args[3], verifier)
	hashes := tlog.TileHashReader(tree, registry)
	must(0, tlog.CheckTree(must(tlog.ProveTree(tree.N, earlier.N, hashes)), tree.N, tree.Hash, earlier.N, earlier.Hash))

	var bundle []byte
	for position := int64(0); position < tree.N; position++ {
		if position%256 == 0 {
			tile := tlog.Tile{H: 8, L: -1, N: position / 256, W: 256}
			if tree.N-position < 256 {
				tile.W = int(tree.N - position)
			}
			bundle = registry.read(tile)
		}
		end := 2 + int(binary.BigEndian.Uint16(bundle))
		proof := must(tlog.ProveRecord(tree.N, position, hashes))
		must(0, tlog.CheckRecord(proof, tree.N, tree.Hash, position, tlog.RecordHash(bundle[2:end])))
		bundle = bundle[end:]
	}
	fmt.Println(earlier.N, tree.N)
}
