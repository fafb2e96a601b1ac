/*
 * Finds what an advisory gives (a host, a URL, a package's name, a phrase or a
 * file's SHA-256) in a file as a model would read it, in linear time.
 */
#ifndef TEXT_INDICATOR_H
#define TEXT_INDICATOR_H

#include "scanner/base/digest.h"
#include "scanner/text/literals.h"
#include "scanner/text/pattern.h"

#define INDICATOR_MAX 4096 /* bytes */

enum indicator_flag {
	INDICATOR_ANY_CASE = 1,
	INDICATOR_REGEX = 2,
	/*
	 * The text is a host or a URL, and must be named whole. A host stands
	 * for its subdomains too, and a URL for what is below it.
	 */
	INDICATOR_ADDRESS = 4,
};

struct indicator {
	/* What is looked for: not defanged, and in lower case for any case. */
	struct buf text;
	unsigned flags;
	bool defanged;	/* as it was given */
	bool is_digest; /* the text is a SHA-256, and this is its value: */
	struct digest digest;

	struct buf exact; /* as it was given, if `text` is spelled otherwise */
	struct buf path;  /* of an address, whose host is `text` */
	struct pattern pattern;
};

/* Raises ERROR_INVALID for a text that cannot be used. Release `x` even so. */
int indicator_init(struct indicator *x, const char *text, unsigned flags);
void indicator_release(struct indicator *x);

/* Is it this SHA-256? indicator_search() only finds text that quotes one. */
bool indicator_is_digest(const struct indicator *x, const struct digest *d);

/* The ways in which a line may match, the plainest first. */
enum indicator_how {
	INDICATOR_PLAIN,
	INDICATOR_HIDDEN,   /* through invisible characters, or other forms */
	INDICATOR_DEFANGED, /* the line has evil[.]example */
	INDICATOR_WRAPPED,  /* with other spacing, or over a line break */
	INDICATOR_TAGS,	    /* spelled in Unicode tag characters */
	INDICATOR_BASE64,
	INDICATOR_DIGEST, /* no line, but the whole file; for callers to use */
};

const char *indicator_how_name(enum indicator_how how);

struct indicator_hit {
	/* From 1, and as lines_init() counts. A match may span lines. */
	size_t line, last;
	enum indicator_how how;
	struct span text; /* of the first line, without its end */
	size_t at;	  /* where in `text` the match starts */
	/* For tags and Base64: what they say near the match, or else NULL. */
	char *decoded;
	size_t decoded_at;
};

/* In the order of their lines. No two start on one line. */
struct indicator_hits {
	struct indicator_hit *v;
	size_t n, cap;
	bool gave_up; /* a regex cost too much, so there may be more */
	struct buf converted;
};

/* Searches any bytes, text or not, and borrows them. Overwrites `out`. */
void indicator_search(const struct indicator *x, struct span bytes,
		      struct indicator_hits *out);
void indicator_hits_release(struct indicator_hits *hits);

/* Would indicator_search() find anything? */
bool indicator_in(const struct indicator *x, struct span bytes);

typedef void reading_fn(void *context, struct span text);

/* Visits each text that a literal is sought in, in lower case. */
void indicator_readings(struct span bytes, reading_fn *fn, void *context);

/*
 * Seeks many plain literals at once, which are in lower case. Sets found[id]
 * for each that indicator_in() could find, in any case or in its own.
 */
void indicator_find_literals(const struct literals *set, struct span bytes,
			     bool *found);

#endif
