"""Short ways to write flows."""

import json

from dialproof.ivr.flow.parse import parse_flow


def node(node_id, prompt=None, **fields):
    return {"id": node_id, "prompt": prompt or f"This is {node_id}.", **fields}


def end(node_id, prompt=None, **fields):
    return node(node_id, prompt, terminal=True, **fields)


def edge(source, destination, keys=None, **fields):
    return {"source": source, "destination": destination, "input": keys, **fields}


def as_json(nodes, edges=(), **fields):
    return {"start_node": nodes[0]["id"], "nodes": nodes, "edges": list(edges), **fields}


def flow_of(nodes, edges=(), **fields):
    return parse_flow(json.dumps(as_json(nodes, edges, **fields)).encode(), "flow")
