#include "agent/store/entry_hash.h"

#include <sys/random.h>

#include "scanner/base/error.h"

struct span entry_salt(struct store *s, char salt[SALT_SIZE])
{
	if (getentropy(salt, SALT_SIZE) < 0) {
		error_errno("cannot make a salt for an entry");
		store_fail(s);
		return span_of("");
	}
	return (struct span){ salt, SALT_SIZE };
}

static void add_field(struct buf *out, struct span field)
{
	buf_addf(out, "%zu:", field.n);
	buf_add(out, field);
	buf_addc(out, ',');
}

static void add_number(struct buf *out, int64_t number)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld", (long long)number);
	add_field(out, span_of(text));
}

static void add_hex(struct buf *out, struct span bytes)
{
	buf_addf(out, "%zu:", bytes.n * 2);
	buf_add_hex(out, bytes);
	buf_addc(out, ',');
}

static struct digest finish(struct buf *bytes)
{
	struct digest hash = digest_of(buf_span(bytes));

	buf_release(bytes);
	return hash;
}

static struct digest hash_fields(struct span first, const struct entry *e)
{
	struct buf bytes = { 0 };

	buf_room(&bytes, 256 + e->name.n + e->path.n + e->body.n);
	add_hex(&bytes, first);
	add_number(&bytes, e->seq);
	add_number(&bytes, e->time);
	add_field(&bytes, e->type);
	add_number(&bytes, e->skill);
	add_number(&bytes, e->version);
	add_field(&bytes, e->name);
	add_field(&bytes, e->path);
	add_field(&bytes, e->body);
	return finish(&bytes);
}

/* Every URL, host and path has one of these marks, and no hash or keyword. */
bool next_erasable(struct span *rest, struct span *before, struct span *string)
{
	bool quoted = false, marked = false;
	size_t start = 0;

	for (size_t i = 0; i < rest->n; i++) {
		char c = rest->p[i];

		if (c == '"' && quoted && marked) {
			*before = span_take(*rest, start);
			*string = span_skip(span_take(*rest, i + 1), start);
			*rest = span_skip(*rest, i + 1);
			return true;
		}
		if (c == '"') {
			quoted = !quoted;
			marked = false;
			start = i;
		} else if (c == '\\' && quoted && i + 1 < rest->n) {
			c = rest->p[++i];
		}
		marked |= c == '/' || c == '.' || c == ':';
	}
	return false;
}

bool name_is_erasable(struct span name)
{
	return span_has(name, "/");
}

struct digest entry_text_hash(const struct entry *e)
{
	return hash_fields(e->salt, e);
}

struct digest entry_digest(const struct entry *e)
{
	struct digest text = entry_text_hash(e), digest;
	struct span rest = e->body, before, string;
	struct entry outline = *e;
	struct buf body = { 0 };

	buf_room(&body, rest.n);
	while (next_erasable(&rest, &before, &string)) {
		buf_add(&body, before);
		buf_adds(&body, "\"/\"");
	}
	buf_add(&body, rest);
	outline.body = buf_span(&body);
	outline.path = span_of(e->path.n ? "/" : "");
	if (name_is_erasable(e->name))
		outline.name = span_of("/");
	digest = hash_fields(e->original.n ? e->original : digest_span(&text),
			     &outline);
	buf_release(&body);
	return digest;
}

struct digest entry_hash(const struct entry *e)
{
	struct buf bytes = { 0 };
	struct digest digest;

	if (!e->salt.n)
		return hash_fields(digest_span(&e->prev), e);
	digest = entry_digest(e);
	add_hex(&bytes, digest_span(&e->prev));
	add_hex(&bytes, digest_span(&digest));
	return finish(&bytes);
}
