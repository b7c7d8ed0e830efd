"""The three exact searches, by brute force, from the rules alone."""

import math
import struct

from conformance.storage import size

WEIGHTS = {"weighted_rrf_v1": (0.5, 0.5, 60), "weighted_rrf_v2": (0.25, 0.75, 2)}


def float32(vector):
    return struct.unpack(f"{len(vector)}f", struct.pack(f"{len(vector)}f", *vector))


def cosine(query, vector):
    query, vector = float32(query), float32(vector)
    product = math.fsum(a * b for a, b in zip(query, vector, strict=True))
    return max(-1, min(1, product / (math.hypot(*query) * math.hypot(*vector))))


def words(record):
    content = record["payload"]["content"]
    return " ".join(content[part] or "" for part in ("primary", "secondary", "context")).lower().split()


class Model:
    """`records` are as an administrator reads them. `bindings` are each record's receipt and vector."""

    def __init__(self, records, bindings, now):
        self.records, self.bindings, self.now = {each["record_id"]: each for each in records}, bindings, now

    def page(self, query):
        """What the reply's page must be, and how many bytes it must have scanned."""
        corpus, counted, page = self._scan(query)
        lexical = self._by_words(corpus, query["text"]) if "text" in query else None
        semantic = self._by_cosine(corpus, query) if "vector" in query else None
        if lexical is None:
            hits = [self._hit(id_, score=score, embedding=self.bindings[id_][0]) for id_, score in semantic]
            page |= {"matched_records": len(hits), "scanned_embeddings": len(corpus.keys() & self.bindings.keys())}
        elif semantic is None:
            hits = [self._hit(id_, score=score) for id_, score in lexical]
            page |= counted | {"matched_records": len(hits)}
        else:
            hits, counters = self._fuse(corpus, lexical, semantic, query["ranking_version"])
            page |= counted | counters
        return page | {"hits": hits[: query["limit"]]}, counted["scanned_bytes"]

    def _scan(self, query):
        candidates = [
            record
            for id_, record in sorted(self.records.items())
            if self._is_listed(record)
            and id_ > query.get("after", "")
            and query.get("tag") in [None, *record["payload"]["tags"]]
            and query.get("episode_type") in [None, record["payload"]["episode_type"]]
        ]
        scanned, corpus, total, looked_up = [], {}, 0, set()
        for record in candidates[: query.get("scan_limit", 10_000)]:
            id_, sources, cost = record["record_id"], set(), size(record)
            is_eligible = self._holds(record, sources)
            if is_eligible and "vector" in query and id_ in self.bindings:
                cost += size(self.bindings[id_][0]) + 12 * len(query["vector"])
            if total + cost > query.get("scan_bytes_limit", math.inf):
                break
            scanned.append(id_)
            total, looked_up = total + cost, looked_up | sources
            if is_eligible:
                corpus[id_] = record
        next_after = scanned[-1] if len(scanned) < len(candidates) else None
        work = {"records_examined": len(looked_up), "bytes_examined": size(*map(self.records.get, looked_up))}
        page = {"next_after": next_after, "exhaustive": not (query.get("after") or next_after), "dependency_work": work}
        return corpus, {"scanned_records": len(scanned), "scanned_bytes": total, "corpus_records": len(corpus)}, page

    def _is_listed(self, record):
        return record["payload"] is not None and record.get("review", {}).get("disposition") != "rejected"

    def _holds(self, record, looked_up):
        if not self._is_listed(record) or (record["payload"]["valid_until_millis"] or math.inf) <= self.now:
            return False
        for source in record.get("derivation", {}).get("sources", []):
            looked_up.add(source["record_id"])
            parent = self.records[source["record_id"]]
            if parent["revision"] != source["revision"] or not self._holds(parent, looked_up):
                return False
        return True

    def _by_words(self, corpus, text):
        documents, scores = {id_: words(record) for id_, record in corpus.items()}, {}
        for term in sorted(set(text.lower().split())):
            holding = {id_: found for id_, found in documents.items() if term in found}
            for id_, found in holding.items():
                idf = math.log(1 + (len(corpus) - len(holding) + 0.5) / (len(holding) + 0.5))
                average, count = sum(map(len, documents.values())) / len(corpus), found.count(term)
                score = idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(found) / average))
                scores[id_] = scores.get(id_, 0) + score
        return _ranked(scores)

    def _current(self, corpus):
        bound = corpus.keys() & self.bindings.keys()
        return [id_ for id_ in bound if self.bindings[id_][0]["record_revision"] == corpus[id_]["revision"]]

    def _by_cosine(self, corpus, query):
        scores = {id_: cosine(query["vector"], self.bindings[id_][1]) for id_ in self._current(corpus)}
        return _ranked({id_: score for id_, score in scores.items() if score >= query.get("min_score", -1)})

    def _fuse(self, corpus, lexical, semantic, version):
        *weights, constant = WEIGHTS[version]
        fused, counters = {}, {"rank_constant": constant}
        for name, ranked, weight in zip(("lexical", "semantic"), (lexical, semantic), weights, strict=True):
            counters |= {f"{name}_matches": len(ranked), f"{name}_candidates": len(ranked[:100])}
            for rank, (id_, score) in enumerate(ranked[:100], 1):
                hit = fused.setdefault(id_, self._hit(id_, score=0, lexical=None, semantic=None, embedding=None))
                hit[name] = {"rank": rank, "score": score, "contribution": weight / (constant + rank)}
                hit["score"] += weight / (constant + rank)
                hit["embedding"] = self.bindings[id_][0] if name == "semantic" else None
        embedded = len(self._current(corpus))
        coverage = "complete" if embedded == len(corpus) else "partial"
        return [fused[id_] for id_, _ in _ranked({id_: hit["score"] for id_, hit in fused.items()})], counters | {
            "embedded_records": embedded,
            "embedding_coverage": "empty_corpus" if not corpus else coverage if embedded else "missing",
            "candidates_truncated": max(len(lexical), len(semantic)) > 100,
        }

    def _hit(self, id_, **fields):
        return {"record": self.records[id_], **fields}


def _ranked(scores):
    return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
