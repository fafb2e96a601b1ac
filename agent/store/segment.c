/*
 * A segment's lists are cut into rows that each fill a page, and encrypted. A
 * row is a series of pieces, each with its length in two bytes before it, and
 * each of the next list. A row's id has the segment, the place of its first
 * list, and how many earlier rows have pieces of that list.
 *
 * The ids show about how long each list is, and a long one betrays a phrase
 * that many texts have. So the key decides which list has which place.
 */
#include "agent/store/segment.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"

#define ROW_BYTES 4032
#define STEP_ROWS 256
#define PIECE_HEAD 2

static int64_t row_id(int64_t segment, size_t place)
{
	return (int64_t)(((uint64_t)segment << 32) + (place << 16));
}

static void order_init(struct list_order *order, const struct cipher *c)
{
	struct buf stream = { 0 };

	*order = (struct list_order){ 0 };
	cipher_encrypt(c, KEY(*order), &stream);
	memcpy(order, stream.p + CIPHER_NONCE, sizeof(*order));
	buf_release(&stream);
}

/* A Feistel network, which maps lists to places, or `back`. */
static uint16_t permute(const struct list_order *order, uint16_t x, bool back)
{
	unsigned char halves[2] = { (unsigned char)x, (unsigned char)(x >> 8) };

	for (size_t i = 0; i < LEN(order->rounds); i++) {
		size_t round = back ? LEN(order->rounds) - 1 - i : i;

		halves[round % 2] ^=
			order->rounds[round][halves[1 - round % 2]];
	}
	return (uint16_t)(halves[0] | halves[1] << 8);
}

void segments_get(struct store *s, struct segments *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT id, first, last, made, size, stale "
				    "FROM segment ORDER BY first",
				    NONE);

	while (sql_row(s, q))
		PUSH(*out, (struct segment){ sql_number(q, 0), sql_number(q, 1),
					     sql_number(q, 2), sql_number(q, 3),
					     sql_number(q, 4) != 0,
					     sql_number(q, 5) != 0 });
}

int64_t segments_size(struct store *s)
{
	return sql_int(s, "SELECT sum(size) FROM segment", NONE);
}

static int by_id(const void *a, const void *b)
{
	return COMPARE(((const struct fingerprint_size *)a)->id,
		       ((const struct fingerprint_size *)b)->id);
}

void fingerprint_sizes_get(struct store *s, struct fingerprint_sizes *out)
{
	/* The table itself has a page for each few rows. */
	sqlite3_stmt *q = sql_query(
		s, "SELECT id, size FROM print INDEXED BY print_age", NONE);

	while (sql_row(s, q))
		PUSH(*out, (struct fingerprint_size){ sql_number(q, 0),
						      sql_number(q, 1) });
	SORT(*out, by_id);
}

void segment_begin(struct segment_writer *w, struct store *s, int64_t first,
		   int64_t last, int64_t bytes)
{
	const struct cipher *c = fingerprint_cipher(s);

	*w = (struct segment_writer){
		.segment = { .first = first, .last = last }, .next_id = first
	};
	if (!c)
		return;
	w->segment.id =
		sql_int(s,
			"INSERT INTO segment VALUES "
			"(NULL, ?, ?, ?, 0, 0, ?, x'') RETURNING id",
			INT(first), INT(last), INT(clock_now()), INT(c->id));
	w->row_id = row_id(w->segment.id, 0);
	order_init(&w->order, c);
	postings_builder_init(&w->postings, (size_t)bytes);
}

void segment_writer_release(struct segment_writer *w)
{
	postings_builder_release(&w->postings);
	buf_release(&w->row);
	*w = (struct segment_writer){ 0 };
}

static void read_some(struct segment_writer *w, struct store *s)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT id, data FROM print WHERE id "
				    "BETWEEN ? AND ? ORDER BY id",
				    INT(w->next_id), INT(w->segment.last));
	struct buf fingerprint = { 0 };

	w->next_id = w->segment.last + 1;
	for (size_t done = 0; sql_row(s, q); done += fingerprint.n) {
		if (done >= MIB) {
			w->next_id = sql_number(q, 0);
			sql_stop(q);
			break;
		}
		fingerprint_unlock(s, sql_bytes(q, 1), &fingerprint);
		postings_add(&w->postings, sql_number(q, 0),
			     buf_span(&fingerprint));
	}
	buf_release(&fingerprint);
}

static void end_row(struct segment_writer *w, struct store *s, int64_t next_id)
{
	struct buf stored = { 0 };

	cipher_encrypt(&s->cipher, buf_span(&w->row), &stored);
	sql_run(s, "INSERT INTO posting VALUES (?, ?)", INT(w->row_id),
		BLOB(buf_span(&stored)));
	w->size += (int64_t)stored.n;
	w->row_id = next_id;
	buf_resize(&w->row, 0);
	buf_release(&stored);
}

static void write_list(struct segment_writer *w, struct store *s,
		       struct span list)
{
	int64_t id = row_id(w->segment.id, w->next_list++);

	do {
		size_t n;

		if (w->row.n + PIECE_HEAD >= ROW_BYTES)
			end_row(w, s, id);
		n = MIN(list.n, ROW_BYTES - PIECE_HEAD - w->row.n);
		buf_addc(&w->row, (char)n);
		buf_addc(&w->row, (char)(n >> 8));
		buf_add(&w->row, span_take(list, n));
		list = span_skip(list, n);
		id++;
	} while (list.n);
}

static void write_some(struct segment_writer *w, struct store *s)
{
	int64_t until = w->size + (int64_t)MIB;
	struct buf list = { 0 };

	while (w->size < until && w->next_list < POSTING_LISTS) {
		postings_encode(
			&w->postings,
			permute(&w->order, (uint16_t)w->next_list, true),
			&list);
		write_list(w, s, buf_span(&list));
	}
	buf_release(&list);
}

static void finish(struct segment_writer *w, struct store *s)
{
	struct buf directory = { 0 };

	end_row(w, s, 0);
	cipher_encrypt(&s->cipher, buf_span(&w->postings.directory),
		       &directory);
	sql_run(s, "UPDATE segment SET size = 0 WHERE last >= ? AND first <= ?",
		INT(w->segment.first), INT(w->segment.last));
	sql_run(s, "UPDATE segment SET size = ?, directory = ? WHERE id = ?",
		INT(w->size + (int64_t)directory.n), BLOB(buf_span(&directory)),
		INT(w->segment.id));
	buf_release(&directory);
	segment_writer_release(w);
}

void segment_step(struct segment_writer *w, struct store *s)
{
	if (!sql_int(s, "SELECT 1 FROM segment WHERE id = ?",
		     INT(w->segment.id)))
		segment_writer_release(w);
	else if (w->next_id <= w->segment.last)
		read_some(w, s);
	else if (w->next_list < POSTING_LISTS)
		write_some(w, s);
	else
		finish(w, s);
}

void segment_retire(struct store *s, int64_t id)
{
	sql_run(s, "UPDATE segment SET size = 0 WHERE id = ?", INT(id));
}

static void remove_rows(struct store *s, int64_t id, int64_t most)
{
	sql_run(s,
		"DELETE FROM posting WHERE id IN (SELECT id FROM posting "
		"WHERE id >= ? AND id < ? LIMIT ?)",
		INT(row_id(id, 0)), INT(row_id(id, POSTING_LISTS)), INT(most));
	if (sqlite3_changes(s->db) < most)
		sql_run(s, "DELETE FROM segment WHERE id = ?", INT(id));
}

void segment_sweep(struct store *s, int64_t id)
{
	remove_rows(s, id, STEP_ROWS);
}

void segments_expire(struct store *s, int64_t time)
{
	sql_run(s,
		"UPDATE segment SET stale = 1 WHERE NOT stale AND "
		"EXISTS (SELECT 1 FROM print INDEXED BY print_age "
		"WHERE seen < ? AND id BETWEEN first AND last)",
		INT(time));
}

void segments_reset(struct store *s)
{
	sql_script(s,
		   "DELETE FROM posting WHERE 1; DELETE FROM segment WHERE 1");
}

static void drop_where(struct store *s, bool stale, int64_t fingerprint)
{
	struct segments all = { 0 };

	segments_get(s, &all);
	EACH (seg, all)
		if ((stale && seg->stale) ||
		    (seg->first <= fingerprint && fingerprint <= seg->last))
			remove_rows(s, seg->id, INT64_MAX);
	free(all.v);
}

void segments_drop_stale(struct store *s)
{
	drop_where(s, true, 0);
}

void segments_drop_holding(struct store *s, int64_t fingerprint)
{
	drop_where(s, false, fingerprint);
}

bool segment_open(struct segment_reader *r, struct store *s, int64_t id)
{
	const struct cipher *c = fingerprint_cipher(s);
	sqlite3_stmt *q;

	*r = (struct segment_reader){ .store = s, .id = id };
	if (!c)
		return false;
	q = sql_query(s,
		      "SELECT directory FROM segment WHERE id = ? AND key = ?",
		      INT(id), INT(c->id));
	if (!sql_row(s, q))
		return false;
	cipher_decrypt(c, sql_bytes(q, 0), &r->row);
	sql_stop(q);
	order_init(&r->order, c);
	return postings_open(&r->directory, buf_span(&r->row)) && r->row.n;
}

void segment_close(struct segment_reader *r)
{
	postings_close(&r->directory);
	buf_release(&r->row);
	buf_release(&r->list);
}

/* Reads the last row from `least` to `most`, and returns its id, or 0. */
static int64_t read_row(struct segment_reader *r, int64_t least, int64_t most)
{
	sqlite3_stmt *q = sql_query(r->store,
				    "SELECT id, data FROM posting WHERE id "
				    "BETWEEN ? AND ? ORDER BY id DESC LIMIT 1",
				    INT(least), INT(most));
	int64_t id;

	buf_resize(&r->row, 0);
	if (!sql_row(r->store, q))
		return 0;
	id = sql_number(q, 0);
	cipher_decrypt(&r->store->cipher, sql_bytes(q, 1), &r->row);
	sql_stop(q);
	return id;
}

static bool take_piece(struct span *row, struct span *piece)
{
	size_t n;

	if (row->n < PIECE_HEAD)
		return false;
	n = (unsigned char)row->p[0] | (size_t)(unsigned char)row->p[1] << 8;
	*piece = span_take(span_skip(*row, PIECE_HEAD), n);
	*row = span_skip(*row, PIECE_HEAD + n);
	return piece->n == n;
}

bool segment_find(struct segment_reader *r, uint64_t gram, postings_hit_fn *fn,
		  void *context)
{
	size_t place = permute(&r->order, postings_list_of(gram), false);
	int64_t id = row_id(r->id, place);
	int64_t found = read_row(r, row_id(r->id, 0), id);
	struct span row = buf_span(&r->row), piece = { "", 0 };

	for (size_t at = (uint16_t)(found >> 16); at <= place; at++)
		if (!take_piece(&row, &piece))
			return false;
	buf_resize(&r->list, 0);
	buf_add(&r->list, piece);
	for (id++; !row.n && read_row(r, id, id); id++) {
		row = buf_span(&r->row);
		if (!take_piece(&row, &piece))
			return false;
		buf_add(&r->list, piece);
	}
	postings_find(&r->directory, buf_span(&r->list), gram, fn, context);
	return true;
}
