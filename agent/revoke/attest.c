#include "agent/revoke/attest.h"

#include "agent/lineage/limits.h"
#include "agent/rebuild/rebuild.h"
#include "agent/revoke/affected.h"
#include "agent/revoke/attestation.h"
#include "agent/store/coverage.h"
#include "agent/store/signer.h"
#include "agent/store/verify.h"
#include "scanner/base/error.h"

static const char *const never_claimed[] = {
	"That every descendant was found. A link needs shared text, and a line "
	"that was reworded past recognition has none. Ignored folders, files "
	"over 16 MiB and files that are not text are not searched.",
	"That anything outside the watched roots is clean: other machines, "
	"repositories, backups, instruction files, an agent's memory, or a "
	"session that had already loaded a skill.",
	"That an inferred link is true, or that a rejected one is false. A "
	"replay counts a few runs of one agent.",
	"That a rebuilt skill is safe or correct. Its checks search its bytes "
	"for the source's text, and do not judge what it does.",
	"That the record is true. Whoever can read the signing key, as any "
	"process of the same user can, can sign another.",
	"Anything about the time after the chain's head.",
};

struct teller {
	json_object *o;
	struct store *store;
	const struct revocation *r;
	struct operations operations; /* since it began */
	struct affected standing;
};

static void add_act(json_object *o, int64_t entry, int64_t time, const char *by,
		    const char *why)
{
	json_set_int(o, "seq", entry);
	json_set_time(o, "time", time);
	json_set_str(o, "by", by);
	json_set_str(o, "reason", why);
}

static bool add_pass(void *context, const struct entry *e)
{
	struct teller *t = context;
	json_object *body = json_parse(e->body, NULL), *o;

	if (e->seq == t->r->id || json_int(body, "revocation") == t->r->id) {
		o = json_add_object(json_get(t->o, "passes"));
		add_act(o, e->seq, e->time, json_str(body, "by"),
			json_str(body, "why"));
		json_set_str(o, "mode", json_str(body, "mode"));
		json_set_bool(o, "undone", json_true(body, "undone"));
	}
	json_object_put(body);
	return true;
}

static void add_revocation(struct teller *t)
{
	json_object *root = json_add_object(json_set_array(t->o, "roots"));

	json_set_str(root, "kind", json_str(t->r->source, "kind"));
	json_set_str(root, "label", revocation_label(t->r));
	json_set_int(t->o, "revocation", t->r->id);
	json_set_str(t->o, "mode", mode_name(t->r->mode));
	json_set_bool(t->o, "in_force", revocation_in_force(t->r));
	json_set_array(t->o, "passes");
	chain_each_from(t->store, ENTRY_REVOCATION, 0, 0, t->r->id, add_pass,
			t);
}

struct replay_search {
	json_object *link;
	const char *address;
};

static bool add_replay(void *context, const struct entry *e)
{
	static const char *const fields[] = {
		"evidence", "cause", "pairs", "present", "withheld", "missing"
	};
	const struct replay_search *search = context;
	json_object *body = json_parse(e->body, NULL), *o;

	if (json_is(body, "source.address", search->address)) {
		o = json_add_object(json_get(search->link, "replays"));
		add_act(o, e->seq, e->time, json_str(body, "by"),
			json_str(body, "why"));
		for (size_t i = 0; i < LEN(fields); i++)
			json_set(o, fields[i],
				 json_object_get(json_get(body, fields[i])));
	}
	json_object_put(body);
	return true;
}

/* Each version's link to a source is listed once under each grade it has. */
static void add_link(struct teller *t, const struct hop *h, struct table *seen)
{
	static const char *const lists[EVIDENCES] = {
		[EVIDENCE_INFERRED] = "links.inferred",
		[EVIDENCE_CONFIRMED] = "links.confirmed",
		[EVIDENCE_REJECTED] = "links.rejected",
		[EVIDENCE_UNRESOLVED] = "links.unresolved",
	};
	const struct version *v = &h->citing_skill->version;
	const struct origin *origin = &h->origin;
	char *address = cited_address(origin->source);
	enum evidence evidence = regrade_of(&h->citing_skill->regrades, address,
					    origin->at.file, origin->at.line);
	char *key = xformat("%lld %d %s", (long long)v->seq, evidence, address);

	if (table_add(seen, span_of(key))) {
		json_object *o =
			json_add_object(json_get(t->o, lists[evidence]));
		json_object *source;

		version_describe_name(o, v);
		source = json_set_object(o, "source");
		json_set_str(source, "kind",
			     source_kind_name(origin->source->kind));
		json_set_str(source, "locator", origin->source->locator);
		json_set_str(o, "link", link_name(origin->link));
		json_set_int(o, "score", origin->score);
		json_set_array(o, "replays");
		chain_each_from(t->store, ENTRY_REPLAY, v->skill, v->number, 0,
				add_replay,
				&(struct replay_search){ o, address });
	}
	free(key);
	free(address);
}

/* The descent is taken as it was before any replay, to reach rejected links. */
static int add_lineage(struct teller *t, const struct source_spec *source_spec)
{
	static const char *const grades[] = { "inferred", "confirmed",
					      "rejected", "unresolved" };
	struct lineage l = { .store = t->store, .unreplayed = true };
	json_object *recorded = json_set_array(t->o, "recorded_closure");
	json_object *links = json_set_object(t->o, "links");
	struct table seen = { 0 };
	struct descendants d;
	int rc = descendants_find(&d, &l, source_spec);

	for (size_t i = 0; i < LEN(grades); i++)
		json_set_array(links, grades[i]);
	EACH (each, d.list) {
		if (each->holding.best->evidence == EVIDENCE_RECORDED)
			descendant_describe(json_add_object(recorded), each);
		EACH (held, each->holding)
			for (const struct hop *h = held->path; h && h->count;
			     h = h->before)
				if (h->origin.evidence != EVIDENCE_RECORDED)
					add_link(t, h, &seen);
	}
	table_release(&seen, NULL);
	descendants_release(&d);
	lineage_release(&l);
	return rc;
}

static bool lists_revocation(const struct teller *t, json_object *ids)
{
	JSON_EACH (id, ids)
		if (json_int(id.v, "") == t->r->id)
			return true;
	return false;
}

static void add_operation(struct teller *t, const struct operation *op)
{
	EACH (part, op->parts) {
		json_object *o;

		if (lists_revocation(
			    t, json_get(part->verification, "revocations"))) {
			o = json_add_object(json_get(t->o, "rebuilt"));
			rebuild_encode(o, op, rebuild_published(t->store, op));
		} else if (op->revocation == t->r->id && !part->undoes &&
			   part_done(part) && op->outcome) {
			o = json_add_object(json_get(t->o, "quarantined"));
			json_set_str(o, "skill", part->name);
			json_set_str(o, "path", part->path);
			json_set_int(o, "version", part->was);
		} else {
			continue;
		}
		add_act(o, op->id, op->time, op->by, op->why);
		json_set_bool(o, "taken_back",
			      part_undone(&t->operations, op, part));
	}
}

static bool add_waiver(void *context, const struct entry *e)
{
	struct teller *t = context;
	json_object *body, *o;
	struct version v;

	if (!span_is(e->type, ENTRY_WAIVER))
		return true;
	body = json_parse(e->body, NULL);
	if (lists_revocation(t, json_get(body, "revocations")) &&
	    version_get(t->store, e->skill, json_int(body, "version"), &v)) {
		o = json_add_object(json_get(t->o, "waived"));
		version_describe_name(o, &v);
		add_act(o, e->seq, e->time, json_str(body, "by"),
			json_str(body, "why"));
		json_set_time(o, "expires", json_int(body, "expires"));
		version_release(&v);
	}
	json_object_put(body);
	return true;
}

static void add_actions(struct teller *t)
{
	json_set_array(t->o, "quarantined");
	json_set_array(t->o, "waived");
	json_set_array(t->o, "rebuilt");
	operations_since(t->store, t->r->id, &t->operations);
	EACH (op, t->operations)
		add_operation(t, op);
	chain_each(t->store, t->r->id, add_waiver, t);
}

static void add_statement(json_object *list, char *text)
{
	json_add(list, json_string(span_of(text)));
	free(text);
}

static void add_limits_met(json_object *list, struct teller *t,
			   const struct revoke_check *q)
{
	struct limits_met met = { 0 };

	limits_of_revocation(&met, t->store, t->r->source,
			     revoke_check_knows_source(q));
	EACH (each, met)
		EACH_LIMIT (limit, each->limits)
			add_statement(
				list,
				xformat("That all of %s@%lld was traced: %s.",
					each->version.name,
					(long long)each->version.number,
					limit_message(limit)));
	limits_met_release(&met);
}

static void add_not_claimed(struct teller *t, const struct revoke_check *q)
{
	json_object *list = json_set_array(t->o, "not_claimed");
	const char *blind = source_spec_blind_spot(&q->source_spec, t->store);
	long long gaps = chain_count(t->store, ENTRY_GAP);

	if (!revocation_in_force(t->r))
		add_statement(
			list,
			xformat("That anything is blocked: the revocation %s.",
				t->r->undone ? "was undone" : "is forensic"));
	if (affected_count(&t->standing, SKILL_OUTCOME_NOT_BLOCKED))
		add_statement(list,
			      xstrdup("That every known descendant is out of "
				      "service: see standing.not_blocked."));
	if (affected_count(&t->standing, SKILL_OUTCOME_UNRESOLVED))
		add_statement(list,
			      xstrdup("That the skills in standing.unresolved "
				      "are clean. They are in service."));
	if (affected_count(&t->standing, SKILL_OUTCOME_UNCHECKED) ||
	    q->revoked_text.reduced)
		add_statement(list,
			      xstrdup("That all evidence was at hand: a part "
				      "has been forgotten or lost."));
	if (!revoke_check_knows_source(q))
		add_statement(list,
			      xstrdup("That skills were searched for the "
				      "source's own text: only the lines that "
				      "came from it were at hand."));
	if (blind)
		add_statement(
			list,
			xformat("That all of the record was searched: %s.",
				blind));
	add_limits_met(list, t, q);
	if (gaps)
		add_statement(list, xformat("That every change was seen: the "
					    "record has %lld gap%s.",
					    gaps, plural((int64_t)gaps)));
	for (size_t i = 0; i < LEN(never_claimed); i++)
		add_statement(list, xstrdup(never_claimed[i]));
}

static bool add_head_time(void *o, const struct entry *e)
{
	json_set_time(o, "time", e->time);
	return false;
}

static int add_chain(json_object *o, struct store *s)
{
	struct verdict v = { 0 };
	int rc = 0;

	verify_store(s, NULL, &v);
	if (v.state != CHAIN_INTACT)
		rc = error_fault("the record is %s, so nothing is signed: %s",
				 verdict_state_name(&v), buf_str(&v.reason));
	o = json_set_object(o, "chain");
	json_set_str(o, "state", verdict_state_name(&v));
	json_set_int(o, "seq", v.head.seq);
	json_set_digest(o, "hash", &v.head.hash);
	chain_each(s, v.head.seq - 1, add_head_time, o);
	buf_release(&v.reason);
	return rc;
}

static int tell(struct teller *t)
{
	struct revoke_check q;
	int rc = revoke_check_open(&q, t->store, t->r);

	if (rc == 0) {
		attestation_begin(t->o);
		add_revocation(t);
		affected_sight(&q);
		rc = add_lineage(t, &q.source_spec);
		add_actions(t);
		affected_find(&t->standing, &q, t->r, true);
		affected_encode(json_set_object(t->o, "standing"),
				&t->standing);
		rc |= add_chain(t->o, t->store);
		add_not_claimed(t, &q);
	} else {
		/* The verification says which entry is at fault. */
		add_chain(t->o, t->store);
	}
	revoke_check_close(&q);
	operations_release(&t->operations);
	affected_release(&t->standing);
	return rc;
}

int attest_revocation(json_object *o, struct store *s, int64_t id)
{
	struct revocations list = { 0 };
	struct teller t = { .o = o, .store = s };
	struct key_pair key;
	int rc = -1;

	revocations_get(s, &list);
	t.r = revocations_find(&list, id);
	if (!t.r)
		error_missing(
			"there is no revocation %lld; 'skilltrail status' "
			"lists those in force",
			(long long)id);
	else if (revocations_unfinished(s, &list) == t.r)
		error_invalid(
			"revocation %lld is unfinished; 'skilltrail sync' "
			"takes it up",
			(long long)id);
	else if (tell(&t) == 0 && !store_failed(s))
		rc = signer_load(s, &key);
	if (rc == 0)
		attestation_sign(o, &key);
	explicit_bzero(&key, sizeof(key));
	revocations_release(&list);
	return rc;
}
