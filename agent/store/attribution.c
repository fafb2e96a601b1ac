#include "agent/store/attribution.h"

#include "agent/store/sql.h"
#include "scanner/base/limit.h"
#include "scanner/source/address.h"

#define NEWEST                                                                 \
	"FROM entry WHERE type = 'attribution' AND skill = ? AND version = ? " \
	"ORDER BY seq DESC LIMIT 1"

/* Two skills may both have a smaller file by chance. */
#define DISTINCT_FILE 32

static const char *const sameness_names[] = { NULL, "file", "skill", "item" };

bool file_is_known(const struct tree_file *f, const struct tree_file *earlier,
		   enum sameness same)
{
	return tree_has_content(earlier) &&
	       digest_eq(&f->hash, &earlier->hash) &&
	       (same == SAME_ITEM || f->size >= DISTINCT_FILE);
}

size_t citation_from(const struct citation *c, size_t line)
{
	return c->from == LINE_UNKNOWN ? c->from : c->from + line - c->line;
}

void writer_release(struct writer *w)
{
	free(w->harness);
	free(w->session);
	free(w->actor);
	free(w->action);
	free(w->merged_into);
	strings_release(&w->merged_from);
	*w = (struct writer){ 0 };
}

void cited_release(struct cited *c)
{
	free(c->locator);
	free(c->through.locator);
	free(c->transcript);
	writer_release(&c->reader);
}

void attribution_move_writers(struct attribution *a, struct attribution *from)
{
	writer_release(&a->writer);
	EACH (w, a->cowriters)
		writer_release(w);
	free(a->cowriters.v);
	free(a->others.v);
	a->writer = from->writer;
	a->cowriters = from->cowriters;
	a->others = from->others;
	from->writer = (struct writer){ 0 };
	memset(&from->cowriters, 0, sizeof(from->cowriters));
	memset(&from->others, 0, sizeof(from->others));
}

void attribution_release(struct attribution *a)
{
	attribution_move_writers(a, &(struct attribution){ 0 });
	writer_release(&a->brought_by);
	free(a->brought.v);
	EACH (c, a->sources)
		cited_release(c);
	free(a->sources.v);
	free(a->citations.v);
	*a = (struct attribution){ 0 };
}

bool attribution_brought(const struct attribution *a, size_t file, size_t line)
{
	EACH (r, a->brought)
		if (r->file == file && line - r->line < r->count)
			return true;
	return a->brought_by.harness && !a->writer.harness;
}

static int locate_line(const void *key, const void *member)
{
	const struct line_range *at = key;
	const struct line_range *r =
		&((const struct other_lines *)member)->range;

	if (at->file != r->file)
		return COMPARE(at->file, r->file);
	return at->line < r->line ? -1 : at->line - r->line >= r->count;
}

const struct writer *attribution_line_writer(const struct attribution *a,
					     size_t file, size_t line)
{
	static const struct writer unknown;
	const struct line_range at = { file, line, 1 };
	const struct other_lines *other =
		a->others.n ? bsearch(&at, a->others.v, a->others.n,
				      sizeof(*other), locate_line)
			    : NULL;

	if (attribution_brought(a, file, line))
		return &unknown;
	if (!other)
		return &a->writer;
	return other->writer && other->writer <= a->cowriters.n
		       ? &a->cowriters.v[other->writer - 1]
		       : &unknown;
}

void writer_encode(json_object *o, const struct writer *w)
{
	json_set_str(o, "harness", w->harness);
	json_set_str(o, "session", w->session);
	if (w->recovered)
		json_set_bool(o, "recovered", true);
	if (w->actor)
		json_set_str(o, "actor", w->actor);
	if (w->actor || w->action)
		json_set_str(o, "action", w->action);
	if (w->merged_into)
		json_set_str(o, "merged_into", w->merged_into);
	if (w->merged_from.n)
		json_set_strings(o, "merged_from", &w->merged_from);
}

static void decode_writer(struct writer *w, json_object *o)
{
	str_set(&w->harness, json_str(o, "harness"));
	str_set(&w->session, json_str(o, "session"));
	w->recovered = json_true(o, "recovered");
	str_set(&w->actor, json_str(o, "actor"));
	str_set(&w->action, json_str(o, "action"));
	str_set(&w->merged_into, json_str(o, "merged_into"));
	JSON_EACH (name, json_get(o, "merged_from"))
		strings_add(&w->merged_from, json_text(name.v, "").p);
}

void through_encode(json_object *o, const struct input *through)
{
	if (!through->locator) {
		json_set(o, "through", NULL);
		return;
	}
	o = json_set_object(o, "through");
	json_set_str(o, "kind", source_kind_name(through->kind));
	json_set_str(o, "locator", through->locator);
}

struct input through_decode(json_object *o)
{
	struct input through = { 0 };

	if ((o = json_get(o, "through"))) {
		through.kind = source_kind_named(json_str(o, "kind"));
		through.locator = span_dup(json_text(o, "locator"));
	}
	return through;
}

/* Most sources share a transcript, so each long path is listed once. */
static int64_t transcript_index(json_object *list, const char *path)
{
	JSON_EACH (known, list)
		if (json_is(known.v, "", path))
			return (int64_t)known.i;
	json_add_str(list, path);
	return (int64_t)json_count(list) - 1;
}

static void encode_source(json_object *o, const struct cited *c,
			  const struct writer *writer, json_object *transcripts)
{
	json_set_str(o, "kind", source_kind_name(c->kind));
	json_set_str(o, "locator", c->locator);
	if (c->through.locator)
		through_encode(o, &c->through);
	if (c->claimed)
		json_set_bool(o, "claimed", true);
	json_set_int(o, "time", c->time);
	if (!str_eq(c->reader.harness, writer->harness) ||
	    !str_eq(c->reader.session, writer->session))
		writer_encode(json_set_object(o, "reader"), &c->reader);
	if (c->transcript) {
		json_set_int(o, "transcript",
			     transcript_index(transcripts, c->transcript));
		json_set_int(o, "offset", c->offset);
	}
	if (c->skill) {
		json_set_int(o, "skill", c->skill);
		json_set_int(o, "version", c->version);
		json_set_int(o, "file", (int64_t)c->file);
	}
	if (c->same)
		json_set_str(o, "same", sameness_names[c->same]);
	if (c->all_files)
		json_set_bool(o, "all_files", true);
	if (c->bulk)
		json_set_bool(o, "bulk", true);
}

static struct cited decode_source(json_object *o, json_object *body)
{
	json_object *reader = json_get(o, "reader");
	struct cited c = { .kind = source_kind_named(json_str(o, "kind")),
			   .locator = span_dup(json_text(o, "locator")),
			   .through = through_decode(o),
			   .claimed = json_true(o, "claimed"),
			   .time = json_int(o, "time"),
			   .offset = json_int(o, "offset"),
			   .skill = json_int(o, "skill"),
			   .version = json_int(o, "version"),
			   .file = (size_t)json_int(o, "file"),
			   .all_files = json_true(o, "all_files"),
			   .bulk = json_true(o, "bulk") };

	for (enum sameness i = SAME_FILE; i <= SAME_ITEM; i++)
		if (json_is(o, "same", sameness_names[i]))
			c.same = i;
	decode_writer(&c.reader, reader ? reader : json_get(body, "writer"));
	if (json_get(o, "transcript"))
		str_set(&c.transcript,
			json_str(json_at(json_get(body, "transcripts"),
					 (size_t)json_int(o, "transcript")),
				 ""));
	return c;
}

/* Adds a row that starts with the range. Lines count from 1 in the chain. */
static json_object *add_row(json_object *list, struct line_range r)
{
	const size_t cells[] = { r.file, r.line + 1, r.count };
	json_object *row = json_add(list, json_object_new_array());

	for (size_t i = 0; i < LEN(cells); i++)
		json_add(row, json_object_new_int64((int64_t)cells[i]));
	return row;
}

/* A `from` of LINE_UNKNOWN becomes 0. */
static void encode_citation(json_object *list, const struct citation *c)
{
	json_object *row = add_row(
		list, (struct line_range){ c->file, c->line, c->count });

	json_add(row, json_object_new_int64((int64_t)c->source));
	json_add(row, json_object_new_string(link_name(c->link)));
	json_add(row, json_object_new_string(evidence_name(c->evidence)));
	json_add(row, json_object_new_int(c->score));
	json_add(row, json_object_new_int64((int64_t)(c->from + 1)));
	if (c->hidden)
		json_add(row, json_object_new_int64((int64_t)c->rare_phrases));
}

static size_t cell(json_object *row, size_t i)
{
	return (size_t)json_int(json_at(row, i), "");
}

static struct line_range decode_range(json_object *row)
{
	return (struct line_range){ cell(row, 0), cell(row, 1) - 1,
				    cell(row, 2) };
}

static struct citation decode_citation(json_object *row)
{
	return (struct citation){
		.file = cell(row, 0),
		.line = cell(row, 1) - 1,
		.count = cell(row, 2),
		.source = cell(row, 3),
		.link = link_named(json_str(json_at(row, 4), "")),
		.evidence = evidence_named(json_str(json_at(row, 5), "")),
		.score = (int)cell(row, 6),
		.from = cell(row, 7) - 1,
		.hidden = json_count(row) > 8,
		.rare_phrases = cell(row, 8),
	};
}

json_object *attribution_encode(const struct attribution *a)
{
	json_object *body = json_object_new_object();
	json_object *transcripts, *sources, *citations;

	writer_encode(json_set_object(body, "writer"), &a->writer);
	transcripts = json_set_array(body, "transcripts");
	sources = json_set_array(body, "sources");
	citations = json_set_array(body, "citations");
	EACH (c, a->sources)
		encode_source(json_add_object(sources), c, &a->writer,
			      transcripts);
	EACH (c, a->citations)
		encode_citation(citations, c);
	if (a->brought_by.harness)
		writer_encode(json_set_object(body, "brought_by"),
			      &a->brought_by);
	if (a->brought.n)
		json_set_array(body, "brought");
	EACH (range, a->brought)
		add_row(json_get(body, "brought"), *range);
	if (a->cowriters.n)
		json_set_array(body, "cowriters");
	EACH (w, a->cowriters)
		writer_encode(json_add_object(json_get(body, "cowriters")), w);
	if (a->others.n)
		json_set_array(body, "others");
	EACH (other, a->others)
		json_add(add_row(json_get(body, "others"), other->range),
			 json_object_new_int64((int64_t)other->writer));
	if (a->unlisted)
		json_set_int(body, "unlisted", a->unlisted);
	if (a->partial)
		json_set_bool(body, "partial", true);
	limits_encode(body, a->limits);
	return body;
}

void attribution_put(struct store *s, int64_t skill, int64_t version,
		     const struct attribution *a)
{
	json_object *body = attribution_encode(a);
	/* 0 if there is no entry, 1 if it differs, 2 if it is the same. */
	int64_t known =
		sql_int(s, "SELECT 1 + (body = ?) " NEWEST,
			SPAN(json_dump(body)), INT(skill), INT(version));

	if (known == 1 ||
	    (!known && (a->writer.harness || a->brought_by.harness ||
			a->sources.n || a->limits))) {
		chain_add(s, ENTRY_ATTRIBUTION, skill, version,
			  json_object_get(body));
		source_index_put(s, skill, version, a);
	}
	json_object_put(body);
}

void attribution_decode(struct attribution *a, json_object *body)
{
	*a = (struct attribution){ .unlisted = json_int(body, "unlisted"),
				   .partial = json_true(body, "partial") };
	a->limits = limits_decode(body) | (a->partial ? LIMIT_ADDED_TEXT : 0);
	decode_writer(&a->writer, json_get(body, "writer"));
	decode_writer(&a->brought_by, json_get(body, "brought_by"));
	JSON_EACH (row, json_get(body, "brought"))
		PUSH(a->brought, decode_range(row.v));
	JSON_EACH (w, json_get(body, "cowriters")) {
		PUSH(a->cowriters, (struct writer){ 0 });
		decode_writer(&a->cowriters.v[w.i], w.v);
	}
	JSON_EACH (row, json_get(body, "others"))
		PUSH(a->others, (struct other_lines){ decode_range(row.v),
						      cell(row.v, 3) });
	JSON_EACH (source, json_get(body, "sources"))
		PUSH(a->sources, decode_source(source.v, body));
	JSON_EACH (row, json_get(body, "citations"))
		if (cell(row.v, 3) < a->sources.n)
			PUSH(a->citations, decode_citation(row.v));
}

void attribution_get(struct store *s, int64_t skill, int64_t version,
		     struct attribution *a)
{
	json_object *body =
		sql_json(s, "SELECT body " NEWEST, INT(skill), INT(version));

	attribution_decode(a, body);
	json_object_put(body);
}

int64_t attribution_seq(struct store *s, int64_t skill, int64_t version)
{
	return sql_int(s, "SELECT seq " NEWEST, INT(skill), INT(version));
}

void attribution_from_entry(struct attribution *a, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);

	attribution_decode(a, body);
	json_object_put(body);
}

static void get_writer(struct store *s, const char *field, int64_t skill,
		       int64_t version, struct writer *w)
{
	json_object *writer =
		sql_json(s, "SELECT json_extract(body, ?) " NEWEST, TEXT(field),
			 INT(skill), INT(version));

	*w = (struct writer){ 0 };
	decode_writer(w, writer);
	json_object_put(writer);
}

void attribution_writer(struct store *s, int64_t skill, int64_t version,
			struct writer *w)
{
	get_writer(s, "$.writer", skill, version, w);
}

void attribution_brought_by(struct store *s, int64_t skill, int64_t version,
			    struct writer *w)
{
	get_writer(s, "$.brought_by", skill, version, w);
}

void versions_attributed_late(struct store *s, int64_t seq, int64_t limit,
			      struct version_ids *out)
{
	static const char query[] =
		"SELECT skill, version FROM entry AS a NOT INDEXED "
		"WHERE seq > ?1 AND type = 'attribution' "
		"AND EXISTS (SELECT 1 FROM entry AS b WHERE b.type = 'version' "
		"AND b.skill = a.skill AND b.version = a.version "
		"AND b.seq <= ?1) "
		"AND json_extract(a.body, '$.writer.harness') IS NOT NULL "
		"AND NOT EXISTS (SELECT 1 FROM entry AS b WHERE b.type = "
		"a.type "
		"AND b.skill = a.skill AND b.version = a.version "
		"AND b.seq <= ?1 "
		"AND json_extract(b.body, '$.writer.harness') IS NOT NULL) "
		"ORDER BY seq DESC LIMIT ?2";
	sqlite3_stmt *q = sql_query(s, query, INT(seq), INT(limit));

	while (sql_row(s, q))
		PUSH(*out,
		     (struct version_id){ sql_number(q, 0), sql_number(q, 1) });
}

#define INDEX_SELECT "SELECT skill, version FROM mention WHERE seen = ?1 AND "
/* The character after '/' is '0'. */
#define BELOW "address > ?2 || '/' AND address < ?2 || '0'"
/* The same page with any tags, which are hexadecimal. */
#define TAGGED "address > ?2 || '/&' AND address < ?2 || '/&g'"

char *cited_address(const struct cited *c)
{
	return c->skill && c->kind == SOURCE_SKILL
		       ? address_of_skill(c->skill, c->version)
		       : address_of(c->kind, c->locator);
}

void cited_addresses(const struct cited *c, struct strings *out)
{
	PUSH(*out, cited_address(c));
	if (c->skill && c->kind != SOURCE_SKILL)
		PUSH(*out, address_of_skill(c->skill, c->version));
	if (c->through.locator)
		PUSH(*out, address_of(c->through.kind, c->through.locator));
}

/* Runs `sql` on each index row of an attribution. True if all gave a result. */
static bool each_row(struct store *s, const char *sql, struct version_id id,
		     const struct attribution *a)
{
	bool *cited = xcalloc(a->sources.n, sizeof(*cited)), all = true;

	EACH (c, a->citations)
		cited[c->source] = true;
	for (size_t i = 0; i < a->sources.n; i++) {
		bool seen = !cited[i] && !a->sources.v[i].all_files;
		struct strings addresses = { 0 };

		cited_addresses(&a->sources.v[i], &addresses);
		EACH (address, addresses) {
			(*address)[address_indexed(*address).n] = '\0';
			all &= sql_int(s, sql, INT(seen), TEXT(*address),
				       INT(id.skill), INT(id.version)) != 0;
		}
		strings_release(&addresses);
	}
	free(cited);
	return all;
}

void source_index_put(struct store *s, int64_t skill, int64_t version,
		      const struct attribution *a)
{
	each_row(s, "INSERT OR IGNORE INTO mention VALUES (?, ?, ?, ?)",
		 (struct version_id){ skill, version }, a);
}

bool source_index_check(struct store *s, const struct entry *e)
{
	struct attribution a;
	bool complete;

	attribution_from_entry(&a, e);
	complete =
		each_row(s,
			 "SELECT 1 FROM mention WHERE seen = ? AND address = ? "
			 "AND skill = ? AND version = ?",
			 (struct version_id){ e->skill, e->version }, &a);
	attribution_release(&a);
	return complete;
}

static void read_version_ids(struct store *s, sqlite3_stmt *q,
			     struct version_ids *out)
{
	while (sql_row(s, q))
		PUSH(*out,
		     (struct version_id){ sql_number(q, 0), sql_number(q, 1) });
}

void source_index_find(struct store *s, const char *address, unsigned flags,
		       struct version_ids *out)
{
	const char *const queries[] = {
		INDEX_SELECT "address = ?2",
		flags & SOURCE_INDEX_BELOW ? INDEX_SELECT BELOW
					   : INDEX_SELECT TAGGED,
	};
	struct span page = address_page(address);
	int passes = flags & SOURCE_INDEX_SEEN ? 2 : 1;

	for (int seen = 0; seen < passes; seen++)
		for (size_t i = 0; i < LEN(queries); i++)
			read_version_ids(
				s,
				sql_query(s, queries[i], INT(seen), SPAN(page)),
				out);
}

bool source_index_has(struct store *s, const char *address)
{
	return sql_int(s,
		       "SELECT 1 FROM mention WHERE seen IN (0, ?1) AND "
		       "address = ?2 UNION ALL "
		       "SELECT 1 FROM mention WHERE seen IN (0, ?1) AND " BELOW,
		       INT(1), TEXT(address));
}

/* Must equal the condition of the index entry_limited. */
#define LIMITED                           \
	"(instr(body, '\"limits\":') OR " \
	"(type = 'attribution' AND instr(body, '\"partial\":')))"

void versions_with_limits(struct store *s, struct version_ids *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT DISTINCT skill, version FROM entry "
				    "WHERE skill AND " LIMITED " ORDER BY 1, 2",
				    NONE);

	read_version_ids(s, q, out);
}

unsigned attribution_writer_limits(struct store *s, int64_t skill,
				   int64_t version)
{
	struct attribution a;
	unsigned set;

	if (!sql_int(s,
		     "SELECT 1 FROM entry WHERE type = 'attribution' AND "
		     "skill = ? AND version = ? AND " LIMITED " LIMIT 1",
		     INT(skill), INT(version)))
		return 0;
	attribution_get(s, skill, version, &a);
	set = a.limits & LIMITS_OF_WRITER;
	attribution_release(&a);
	return set;
}
