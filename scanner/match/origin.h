/* The two grades of an origin, each from the best to the worst. */
#ifndef MATCH_ORIGIN_H
#define MATCH_ORIGIN_H

/* What a line and its source share. */
enum link { LINK_STRONG, LINK_ANCHOR, LINK_SIMILAR, LINK_CONTEXT, LINKS };

/* How well an origin is known. A replay confirms, rejects or leaves open. */
enum evidence {
	EVIDENCE_RECORDED,
	EVIDENCE_CONFIRMED,
	EVIDENCE_INFERRED,
	EVIDENCE_UNRESOLVED,
	EVIDENCE_REJECTED,
	EVIDENCES
};

const char *link_name(enum link link);
const char *evidence_name(enum evidence evidence);

/* An unknown name gives LINK_CONTEXT, or EVIDENCE_INFERRED. */
enum link link_named(const char *name);
enum evidence evidence_named(const char *name);

#endif
