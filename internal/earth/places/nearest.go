package places

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/remap"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Finder finds the cell that is nearest to a place. It is safe for concurrent use.
type Finder interface {
	Nearest(lat, lon float64, found []sphere.Neighbour) []sphere.Neighbour
}

// Finder returns the grid's.
func (g *Grid) Finder(ctx context.Context) (Finder, error) {
	if g.OnAxes() {
		lats, lons, err := g.Degrees(ctx)
		return &sphere.Product{Lats: sphere.NewLine(lats, earth.Latitude), Lons: sphere.NewLine(lons, earth.Longitude), Columns: len(lons)}, err
	}
	mesh, err := g.Mesh(ctx)
	if err != nil {
		return nil, err
	}
	return mesh.Index, nil
}

// Mesh indexes the cells of a grid that is not OnAxes.
func (g *Grid) Mesh(ctx context.Context) (_ *remap.Mesh, err error) {
	if g.mesh != nil {
		return g.mesh, nil
	}
	mesh := new(remap.Mesh)
	if len(g.Dims) == 2 {
		mesh.Rows, mesh.Columns = g.Dims[0].Len, g.Dims[1].Len
	}
	if computed, ok := g.Lat.Cells.(*Computed); ok {
		err = g.indexProjected(ctx, computed, mesh)
	} else {
		err = g.indexStored(ctx, mesh)
	}
	if err == nil {
		g.mesh = mesh
	}
	return g.mesh, err
}

func (g *Grid) indexStored(ctx context.Context, mesh *remap.Mesh) error {
	if err := g.Reserve(sphere.IndexBytes, "the index of "+g.Lat.Name+" and "+g.Lon.Name); err != nil {
		return err
	}
	lats, lons, err := g.Stored(ctx)
	if err != nil {
		return err
	}
	if lats.Type.Kind == types.Float32 && lons.Type == lats.Type && !earth.InRadians(g.Lat.Attrs) {
		indexPoints(mesh, vec.Values[float32](lats), vec.Values[float32](lons))
	} else {
		indexPoints(mesh, earth.Degrees(lats, g.Lat.Attrs), earth.Degrees(lons, g.Lon.Attrs))
	}
	return nil
}

func indexPoints[T float32 | float64](mesh *remap.Mesh, lats, lons []T) {
	mesh.Index = sphere.IndexPoints(lats, lons)
	mesh.Place = func(cell int) (lat, lon float64) { return float64(lats[cell]), float64(lons[cell]) }
}

// indexProjected keeps only the bounds of each tile, and computes the places of the few that a search looks into.
func (g *Grid) indexProjected(ctx context.Context, computed *Computed, mesh *remap.Mesh) error {
	projected, err := computed.Grid(ctx, g.state.Session)
	if err == nil {
		err = g.Reserve(1, "the index of "+g.Lat.Name+" and "+g.Lon.Name)
	}
	if err != nil {
		return err
	}
	side := 16
	if g.Cells() > 1<<22 {
		side = 32
	}
	rows, columns := grid.Edges{Len: mesh.Rows, Step: side}, grid.Edges{Len: mesh.Columns, Step: side}
	var tiles [][2]int
	for i := range rows.Count() * columns.Count() {
		tiles = append(tiles, [2]int{i / columns.Count(), i % columns.Count()})
	}
	key := func(tile [2]int) uint32 { return sphere.Interleave(uint32(tile[0]%(1<<16)), uint32(tile[1]%(1<<16))) }
	slices.SortFunc(tiles, func(a, b [2]int) int { return cmp.Compare(key(a), key(b)) })
	patches, shares := make([]sphere.Patch, len(tiles)), grid.Edges{Len: len(tiles), Step: 256}
	err = g.each(ctx, shares.Count(), func(share int) error {
		for i := shares.Chunk(share).Lo; i < shares.Chunk(share).Hi; i++ {
			patches[i] = sphere.Patch{Bounds: projected.Bounds(rows.Chunk(tiles[i][0]), columns.Chunk(tiles[i][1])), Key: key(tiles[i])}
		}
		return nil
	})
	mesh.Place = func(cell int) (lat, lon float64) {
		return projected.Place(projected.X[cell%mesh.Columns], projected.Y[cell/mesh.Columns])
	}
	mesh.Index = sphere.NewIndex(patches, func(i int, visit func(cell int, lat, lon float64)) {
		down, across := rows.Chunk(tiles[i][0]), columns.Chunk(tiles[i][1])
		for row := down.Lo; row < down.Hi; row++ {
			for column := across.Lo; column < across.Hi; column++ {
				lat, lon := projected.Place(projected.X[column], projected.Y[row])
				visit(row*mesh.Columns+column, lat, lon)
			}
		}
	})
	return err
}
