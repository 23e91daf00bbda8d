package heapsnapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"flamebook/model/heap"
)

// header says how the arrays are laid out. Every producer and version has its own fields and types.
type header struct {
	Meta struct {
		NodeFields     []string          `json:"node_fields"`
		NodeTypes      []json.RawMessage `json:"node_types"`
		EdgeFields     []string          `json:"edge_fields"`
		EdgeTypes      []json.RawMessage `json:"edge_types"`
		FunctionFields []string          `json:"trace_function_info_fields"`
		TraceFields    []string          `json:"trace_node_fields"`
	} `json:"meta"`
	NodeCount        *int   `json:"node_count"`
	EdgeCount        *int   `json:"edge_count"`
	RootIndex        uint32 `json:"root_index"`
	ExtraNativeBytes int64  `json:"extra_native_bytes"`

	// The position of each field in its record, or -1 for one that may be absent.
	node struct{ kind, name, id, size, edges, trace, detachedness int }
	edge struct{ kind, label, target int }

	nodeTypes, edgeTypes []heap.Type
}

func parseHeader(raw []byte) (*header, error) {
	h := &header{}
	if err := json.Unmarshal(raw, h); err != nil {
		return nil, fmt.Errorf("the snapshot's header is damaged: %w", err)
	}
	var err error
	need := func(fields []string, name string) int {
		at := slices.Index(fields, name)
		if at < 0 && err == nil {
			err = fmt.Errorf("the snapshot's header lacks the field %q", name)
		}
		return at
	}
	nodes, edges := h.Meta.NodeFields, h.Meta.EdgeFields
	h.node.kind, h.node.name, h.node.id = need(nodes, "type"), need(nodes, "name"), need(nodes, "id")
	h.node.size, h.node.edges = need(nodes, "self_size"), need(nodes, "edge_count")
	h.node.trace, h.node.detachedness = slices.Index(nodes, "trace_node_id"), slices.Index(nodes, "detachedness")
	h.edge.kind, h.edge.label, h.edge.target = need(edges, "type"), need(edges, "name_or_index"), need(edges, "to_node")
	if err != nil {
		return nil, err
	}
	if int64(h.RootIndex)%int64(len(nodes)) != 0 {
		return nil, errors.New("the root is not among the objects")
	}
	h.nodeTypes, err = typesAt(h.Meta.NodeTypes, h.node.kind)
	if err != nil {
		return nil, err
	}
	h.edgeTypes, err = typesAt(h.Meta.EdgeTypes, h.edge.kind)
	return h, err
}

func typesAt(byField []json.RawMessage, field int) ([]heap.Type, error) {
	var kinds []heap.Kind
	// With fewer than 256, the highest byte is free to stand for any number that is too high.
	if field >= len(byField) || json.Unmarshal(byField[field], &kinds) != nil || len(kinds) > math.MaxUint8 {
		return nil, errors.New("the snapshot's header lacks a list of at most 255 types")
	}
	types := make([]heap.Type, len(kinds))
	for i, kind := range kinds {
		types[i] = kind.Type()
	}
	return types, nil
}
