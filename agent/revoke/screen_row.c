/*
 * A row is a struct screen_head, its parts, and the SHA-256 of all that. Each
 * part is eight bytes for its length and kind, and then its bytes. Numbers are
 * in the machine's own order, which `form` shows.
 */
#include "agent/revoke/screen_row.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/screen_rows.h"
#include "scanner/source/address.h"
#include "scanner/text/view.h"
#include "scanner/tree/keep.h"

/* Raise this whenever the same revocation would get another row. */
#define FORM 2

struct pack_tenure {
	uint64_t key;
	int64_t skill;
};

struct row_maker {
	struct revoke_check *check;
	struct screen_keys keys;
	struct lines lines; /* borrowed */
};

static uint64_t key_of(const struct hasher *h, struct span text)
{
	uint64_t key;

	while (span_ends(text, "/"))
		text.n--;
	key = hasher_word(h, text);
	hasher_encrypt(h, &key, 1);
	return key;
}

void screen_keys_of_address(struct screen_keys *out, const struct hasher *h,
			    const char *address)
{
	struct span whole = span_of(address);

	for (size_t n = 1; n <= whole.n; n++)
		if (n == whole.n || whole.p[n] == '/')
			PUSH(*out, key_of(h, span_take(whole, n)));
}

uint64_t screen_key_of_skill(const struct hasher *h, int64_t skill)
{
	char *address = address_of_skill(skill, 0);
	uint64_t key = key_of(h, span_of(address));

	free(address);
	return key;
}

uint64_t screen_key_of_file(const struct digest *hash)
{
	return (uint64_t)digest_short(hash) | 1;
}

void screen_keys_of_lines(struct screen_keys *out, const struct hasher *h,
			  const struct span *lines, size_t n)
{
	for (size_t i = 0; i < n; i++)
		PUSH(*out, hasher_word(h, span_trim(lines[i])));
	if (n)
		hasher_encrypt(h, out->v + out->n - n, n);
}

void screen_packs_load(struct screen_packs *p, struct store *s,
		       const struct hasher *h)
{
	const struct pack *last = NULL;
	struct screen_keys keys = { 0 };
	struct tenures all;

	if (p->loaded)
		return;
	p->loaded = true;
	tenures_get(s, &all);
	EACH (it, all.all) {
		const struct tenure *t = *it;
		const int64_t range[] = { t->skill, t->first, t->last };
		struct digest sum = digest_of(KEY(range));

		if (t->pack != last) {
			last = t->pack;
			keys.n = 0;
			PUSH(keys, key_of(h, address_page(last->key)));
			EACH (address, last->addresses)
				screen_keys_of_address(&keys, h, *address);
		}
		EACH (key, keys) {
			*map_at(&p->sums, *key) += (uint64_t)digest_short(&sum);
			PUSH(p->tenures,
			     (struct pack_tenure){ *key, t->skill });
		}
	}
	tenures_release(&all);
	free(keys.v);
}

void screen_packs_release(struct screen_packs *p)
{
	free(p->tenures.v);
	map_release(&p->sums);
}

static void add_skill(struct row_maker *m, int64_t skill)
{
	PUSH(m->keys, screen_key_of_skill(&m->check->hasher, skill));
}

static void add_citing_skill(void *context, struct span key)
{
	int64_t skill;

	memcpy(&skill, key.p, sizeof(skill));
	add_skill(context, skill);
}

/* An item with the same main file as a descendant may be its twin. */
static void add_main_file(void *context, void *value)
{
	const struct version_view *view = value;
	const struct tree_file *main = tree_main(&view->files.tree);
	struct row_maker *m = context;

	if (main && (table_get(&m->check->descendants.citing_skills,
			       KEY(view->version.skill)) ||
		     table_get(&m->check->descendants_before.citing_skills,
			       KEY(view->version.skill))))
		PUSH(m->keys, screen_key_of_file(&main->hash));
}

static void add_addresses(struct row_maker *m, const struct strings *list)
{
	EACH (address, *list)
		PUSH(m->keys,
		     key_of(&m->check->hasher, address_page(*address)));
}

/* A pack may name a skill whose version has yet to come. */
static void add_packs(struct row_maker *m, const struct screen_packs *packs)
{
	struct map own = { 0 };

	EACH (key, m->keys)
		if (map_get(&packs->sums, *key))
			*map_at(&own, *key) = 1;
	for (size_t i = 0; own.n && i < packs->tenures.n; i++)
		if (map_get(&own, packs->tenures.v[i].key))
			add_skill(m, packs->tenures.v[i].skill);
	map_release(&own);
}

static void add_lineage(struct row_maker *m, const struct screen_packs *packs)
{
	struct revoke_check *c = m->check;

	add_addresses(m, &c->source.addresses);
	add_addresses(m, &c->source.packs);
	add_packs(m, packs);
	if (c->source.skill)
		add_skill(m, c->source.skill);
	EACH (line, c->source.matches)
		add_skill(m, line->skill);
	table_each_key(&c->descendants.citing_skills, add_citing_skill, m);
	table_each_key(&c->descendants_before.citing_skills, add_citing_skill,
		       m);
	table_each(&c->lineage.views, add_main_file, m);
}

static void add_line(void *lines, struct span line)
{
	PUSH(*(struct lines *)lines, line);
}

static void put_part(struct buf *out, enum screen_part part, struct span bytes)
{
	uint64_t head = (uint64_t)bytes.n << 8 | part;

	if (!bytes.n)
		return;
	buf_add(out, KEY(head));
	buf_add(out, bytes);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* In order, so that the same keys make the same row. */
static void sort_keys(struct screen_keys *keys)
{
	size_t n = 0;

	SORT(*keys, by_value);
	EACH (key, *keys)
		if (!n || keys->v[n - 1] != *key)
			keys->v[n++] = *key;
	keys->n = n;
}

static void put_keys(struct buf *out, enum screen_part part,
		     const struct screen_keys *keys)
{
	put_part(out, part,
		 (struct span){ (const char *)keys->v,
				keys->n * sizeof(*keys->v) });
}

static void put_fingerprints(struct buf *out, const struct revoke_check *c)
{
	struct buf stored = { 0 };
	struct cipher cipher;

	cipher_init(&cipher, &c->key);
	fingerprint_encrypt(&stored, &cipher,
			    buf_span(&c->text.lines_fingerprint));
	put_part(out, PART_FINGERPRINT, buf_span(&stored));
	EACH (fingerprint, c->text.fingerprints) {
		fingerprint_encrypt(&stored, &cipher, buf_span(fingerprint));
		put_part(out, PART_FINGERPRINT, buf_span(&stored));
	}
	cipher_release(&cipher);
	buf_release(&stored);
}

static void put_literal(struct buf *out, const struct buf *text)
{
	struct view given = { .text = buf_span(text) }, lowered;

	view_lowered(&lowered, &given);
	put_part(out, PART_LITERAL, lowered.text);
	view_release(&lowered);
}

static bool is_sound(const struct revoke_check *c)
{
	return !c->lineage.damaged && !c->doubts_all && !c->doubted.n &&
	       !c->text.missing && !c->source.containing.fault;
}

void screen_row_make(struct buf *out, struct revoke_check *c,
		     struct screen_packs *packs)
{
	const struct indicator *x = &c->source.containing.indicator;
	struct screen_head head = { .form = FORM,
				    .key = fingerprint_key_id(&c->key),
				    .lines = c->text.line_set.n,
				    .is_digest = x->is_digest };
	struct row_maker m = { .check = c };
	struct screen_keys lines = { 0 };
	struct digest sum;

	buf_resize(out, 0);
	if (!is_sound(c))
		return;
	screen_packs_load(packs, c->lineage.store, &c->hasher);
	add_lineage(&m, packs);
	EACH (hash, c->text.file_hashes)
		PUSH(m.keys, screen_key_of_file(hash));
	if (x->is_digest) {
		sum = keep_keyed_hash(&c->key, &x->digest);
		PUSH(m.keys, screen_key_of_file(&sum));
		PUSH(m.keys, screen_key_of_file(&x->digest));
	}
	sort_keys(&m.keys);
	EACH (key, m.keys)
		head.packs += map_get(&packs->sums, *key);
	if (c->source.copies) {
		head.copied = c->source.skill;
		head.copies = copies_count(c->lineage.store, head.copied);
	}
	table_each_key(&c->text.line_set, add_line, &m.lines);
	screen_keys_of_lines(&lines, &c->hasher, m.lines.v, m.lines.n);
	sort_keys(&lines);

	buf_add(out, KEY(head));
	put_keys(out, PART_KEYS, &m.keys);
	put_keys(out, PART_LINES, &lines);
	put_fingerprints(out, c);
	put_literal(out, &x->text);
	put_literal(out, &x->exact);
	sum = digest_of(buf_span(out));
	buf_add(out, digest_span(&sum));
	free(m.keys.v);
	free(m.lines.v);
	free(lines.v);
}

bool screen_row_open(struct span *row, struct screen_head *head)
{
	struct digest sum;

	if (row->n < sizeof(*head) + sizeof(sum))
		return false;
	row->n -= sizeof(sum);
	sum = digest_of(*row);
	if (memcmp(&sum, row->p + row->n, sizeof(sum)) != 0)
		return false;
	memcpy(head, row->p, sizeof(*head));
	*row = span_skip(*row, sizeof(*head));
	return head->form == FORM;
}

bool screen_row_next(struct span *row, enum screen_part *part,
		     struct span *bytes)
{
	uint64_t head;

	if (row->n <= sizeof(head))
		return false;
	memcpy(&head, row->p, sizeof(head));
	*part = (enum screen_part)(head & 0xff);
	*bytes = span_take(span_skip(*row, sizeof(head)), head >> 8);
	*row = span_skip(*row, sizeof(head) + bytes->n);
	return bytes->n;
}
