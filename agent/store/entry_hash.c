#include "agent/store/entry_hash.h"

#include <sys/random.h>

#include "agent/store/forgotten.h"
#include "scanner/base/error.h"

/* For each string, `original` has one of these bytes and then a digest. */
enum { KEPT, ERASED };
#define RECORD_SIZE (1 + sizeof(struct digest))

#define DECIMAL_MAX 20

struct span entry_salt(struct store *s, char salt[SALT_SIZE])
{
	if (getentropy(salt, SALT_SIZE) < 0) {
		error_errno("cannot make a salt for an entry");
		store_fail(s);
		return span_of("");
	}
	return (struct span){ salt, SALT_SIZE };
}

/* With printf(3), this would take longer than the hashing. */
static struct span decimal(char text[static DECIMAL_MAX], int64_t number)
{
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	size_t start = DECIMAL_MAX;

	do
		text[--start] = (char)('0' + rest % 10);
	while (rest /= 10);
	if (number < 0)
		text[--start] = '-';
	return (struct span){ text + start, DECIMAL_MAX - start };
}

static void add_length(struct buf *out, size_t n)
{
	char text[DECIMAL_MAX];

	buf_add(out, decimal(text, (int64_t)n));
	buf_addc(out, ':');
}

static void add_field(struct buf *out, struct span field)
{
	add_length(out, field.n);
	buf_add(out, field);
	buf_addc(out, ',');
}

static void add_number(struct buf *out, int64_t number)
{
	char text[DECIMAL_MAX];

	add_field(out, decimal(text, number));
}

static void add_hex(struct buf *out, struct span bytes)
{
	add_length(out, bytes.n * 2);
	buf_add_hex(out, bytes);
	buf_addc(out, ',');
}

static void add_fields(struct buf *out, const struct entry *e)
{
	buf_room(out, 256 + e->name.n + e->path.n + e->body.n);
	add_number(out, e->seq);
	add_number(out, e->time);
	add_field(out, e->type);
	add_number(out, e->skill);
	add_number(out, e->version);
	add_field(out, e->name);
	add_field(out, e->path);
	add_field(out, e->body);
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

	add_hex(&bytes, first);
	add_fields(&bytes, e);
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

/* The member whose value follows this JSON, or the empty span. */
static struct span member_before(struct span json)
{
	if (!span_ends(json, "\":"))
		return span_of("");
	json.n -= 2;
	return span_skip(json, span_find_last(json, "\"") + 1);
}

bool name_is_erasable(struct span name)
{
	return span_has(name, "/");
}

/* Goes through the strings of an entry that may be erased. */
struct erasables {
	const struct entry *entry;
	size_t count; /* so far, with the one at hand */
	struct span string;
	bool in_body;
	struct span before, rest; /* as for next_erasable() */
};

static struct erasables erasables_of(const struct entry *e)
{
	return (struct erasables){ .entry = e, .rest = e->body };
}

/* The path counts even if it is empty, so that every digest is salted. */
static bool erasables_next(struct erasables *w)
{
	if (w->count == 0)
		w->string = w->entry->path;
	else if (w->count == 1 && name_is_erasable(w->entry->name))
		w->string = w->entry->name;
	else if (next_erasable(&w->rest, &w->before, &w->string))
		w->in_body = true;
	else
		return false;
	w->count++;
	return true;
}

/* What `original` has for the string at hand. It may be short, or empty. */
static struct span record_of(const struct erasables *w)
{
	return span_take(
		span_skip(w->entry->original, (w->count - 1) * RECORD_SIZE),
		RECORD_SIZE);
}

static bool is_erased(const struct erasables *w)
{
	struct span record = record_of(w);

	return record.n && record.p[0] != KEPT;
}

static struct digest recorded_digest(const struct erasables *w)
{
	struct digest digest = { 0 };

	digest_from_bytes(span_skip(record_of(w), 1), &digest);
	return digest;
}

/* Only for a string that has not been erased. */
static struct digest string_salt(const struct erasables *w, struct buf *scratch)
{
	if (w->entry->original.n)
		return recorded_digest(w);
	buf_resize(scratch, 0);
	add_hex(scratch, w->entry->salt);
	add_number(scratch, (int64_t)w->count);
	return digest_of(buf_span(scratch));
}

static struct digest commitment(const struct erasables *w, struct buf *scratch)
{
	struct digest salt;

	if (is_erased(w))
		return recorded_digest(w);
	salt = string_salt(w, scratch);
	buf_resize(scratch, 0);
	add_hex(scratch, digest_span(&salt));
	add_field(scratch, w->string);
	return digest_of(buf_span(scratch));
}

void entry_add_original(struct buf *out, const struct entry *was,
			const struct entry *now)
{
	struct erasables old = erasables_of(was), new = erasables_of(now);
	struct buf scratch = { 0 };

	while (erasables_next(&old) && erasables_next(&new)) {
		bool erased =
			is_erased(&old) || !span_eq(old.string, new.string);
		struct digest digest = erased ? commitment(&old, &scratch)
					      : string_salt(&old, &scratch);

		buf_addc(out, erased ? ERASED : KEPT);
		buf_add(out, digest_span(&digest));
	}
	buf_release(&scratch);
}

/* Is it the marker, and then nothing in which a URL could be spelled? */
static bool is_only_hashes(struct span text, const char *marker)
{
	struct span rest = span_skip(text, strlen(marker));

	return span_starts(text, marker) && span_word(rest, "/&-").n == rest.n;
}

static bool says_erased(const struct erasables *w)
{
	struct span text = w->string;
	struct span field = span_of(w->count == 1 ? "path" : "name");

	if (w->in_body) {
		text = (struct span){ text.p + 1, text.n - 2 };
		field = member_before(w->before);
	}
	if (span_in(field, FIELDS_OF_ORIGINS))
		return is_only_hashes(text, ADDRESS_FORGOTTEN) ||
		       is_only_hashes(text, ADDRESS_KEYED);
	return span_has(text, ADDRESS_FORGOTTEN) ||
	       span_has(text, ADDRESS_KEYED) ||
	       (span_is(field, "name") &&
		span_starts(text, FORGOTTEN_OWNER "/"));
}

/* One bad escape would hide the whole body from those who parse it. */
static bool is_json(struct span text)
{
	json_object *o = json_parse(text, NULL);
	bool parsed = o;

	json_object_put(o);
	return parsed;
}

bool entry_is_well_formed(const struct entry *e)
{
	struct erasables w = erasables_of(e);

	if (!e->original.n)
		return !e->salt.n || e->salt.n == SALT_SIZE;
	while (erasables_next(&w))
		if (is_erased(&w) &&
		    (record_of(&w).p[0] != ERASED || !says_erased(&w)))
			return false;
	return !e->salt.n && e->original.n == w.count * RECORD_SIZE &&
	       is_json(e->body);
}

bool entry_is_format_1(const struct entry *e)
{
	return !e->salt.n && !e->original.n;
}

struct digest entry_text_hash(const struct entry *e)
{
	return hash_fields(e->original, e);
}

struct digest entry_digest(const struct entry *e)
{
	struct buf bytes = { 0 }, body = { 0 }, scratch = { 0 };
	struct erasables w = erasables_of(e);
	struct entry outline = *e;

	buf_room(&body, e->body.n);
	while (erasables_next(&w)) {
		struct digest one = commitment(&w, &scratch);

		add_hex(&bytes, digest_span(&one));
		if (w.in_body) {
			buf_add(&body, w.before);
			buf_adds(&body, "\"/\"");
		}
	}
	buf_add(&body, w.rest);
	outline.body = buf_span(&body);
	outline.path = span_of(e->path.n ? "/" : "");
	if (name_is_erasable(e->name))
		outline.name = span_of("/");
	add_fields(&bytes, &outline);
	buf_release(&body);
	buf_release(&scratch);
	return finish(&bytes);
}

struct digest entry_hash(const struct entry *e)
{
	struct buf bytes = { 0 };
	struct digest digest;

	if (entry_is_format_1(e))
		return hash_fields(digest_span(&e->prev), e);
	digest = entry_digest(e);
	add_hex(&bytes, digest_span(&e->prev));
	add_hex(&bytes, digest_span(&digest));
	return finish(&bytes);
}
