#include "agent/store/checkpoint.h"

#include "scanner/base/clock.h"
#include "scanner/base/log.h"

#define OPENING "skilltrail checkpoint "
#define TIME_LENGTH (sizeof("2026-03-01T09:30:00.000Z") - 1)

/*
 * How far into a checkpoint its signature may be: this leaves room for a log's
 * prefixes, and for other signers' lines before ours.
 */
#define SIGNATURE_WITHIN 4096

/* The text that is signed, with its newline. */
struct checkpoint_text {
	char s[192];
};

static struct checkpoint_text statement(const struct checkpoint *c)
{
	struct checkpoint_text text;

	snprintf(text.s, sizeof(text.s), OPENING "%lld %s %s\n",
		 (long long)c->head.seq, digest_hex(&c->head.hash).s,
		 clock_iso(c->time).s);
	return text;
}

int checkpoint_make(struct store *s, struct checkpoint *c)
{
	struct key_pair key;

	*c = (struct checkpoint){ .head = chain_head(s), .time = clock_now() };
	if (signer_load(s, &key) < 0 || store_failed(s) || store_flush(s) < 0)
		return -1;
	c->signature = signature_make(&key, span_of(statement(c).s));
	return 0;
}

void checkpoint_note(struct buf *out, const struct checkpoint *c)
{
	buf_addf(out, "%s\n" NOTE_SIGNED_BY "%s\n", statement(c).s,
		 c->signature.s);
}

void checkpoint_line(struct buf *out, const struct checkpoint *c)
{
	buf_add(out, span_trim(span_of(statement(c).s)));
	buf_addf(out, " " NOTE_SIGNED_BY "%s\n", c->signature.s);
}

enum signature_status checkpoint_check(const struct checkpoint *c,
				       const struct public_key *key)
{
	return signature_check(key, span_of(statement(c).s),
			       span_of(c->signature.s));
}

/* The dash before the name is not looked for, since logs often mangle it. */
static bool find_signature(struct span text, struct note_text *signature)
{
	static const char name[] = " skilltrail ";

	while ((text = span_skip(text, span_find(text, name))).n) {
		size_t n = 0;

		text = span_skip(text, strlen(name));
		while (n < text.n &&
		       (is_alnum(text.p[n]) || is_one_of(text.p[n], "+/=")))
			n++;
		if (n == NOTE_SIGNATURE_LENGTH) {
			memcpy(signature->s, text.p, n);
			return true;
		}
	}
	return false;
}

/* `text` is what follows the opening words, up to the next checkpoint. */
static bool parse(struct checkpoint *c, struct span text)
{
	struct span length, hash;

	return span_cut(&text, ' ', &length) && span_cut(&text, ' ', &hash) &&
	       span_number(length, &c->head.seq) &&
	       digest_from_hex(hash, &c->head.hash) &&
	       clock_parse(span_take(text, TIME_LENGTH), &c->time) &&
	       find_signature(span_take(text, SIGNATURE_WITHIN), &c->signature);
}

static int by_length(const void *a, const void *b)
{
	const struct checkpoint *x = a, *y = b;

	return x->head.seq != y->head.seq ? COMPARE(x->head.seq, y->head.seq)
					  : COMPARE(x->line, y->line);
}

void checkpoints_find(struct checkpoints *list, struct span text,
		      const char *name)
{
	size_t line = 1;

	for (bool opened = false; text.n; opened = true) {
		struct span piece = span_take(text, span_find(text, OPENING));
		struct checkpoint c = { .line = line };

		if (opened && parse(&c, piece))
			PUSH(*list, c);
		else if (opened && piece.n && is_digit(piece.p[0]))
			log_note("%s:%zu: this checkpoint is damaged or cut "
				 "short, and was not checked",
				 name, line);
		for (size_t i = 0; i < piece.n; i++)
			line += piece.p[i] == '\n';
		text = span_skip(text, piece.n + strlen(OPENING));
	}
	SORT(*list, by_length);
}
