#include "agent/attest/attest.h"

#include "agent/account/account.h"
#include "agent/attest/attestation.h"
#include "agent/attest/names.h"
#include "agent/lineage/limits.h"
#include "agent/rebuild/rebuild.h"
#include "agent/report/item_search.h"
#include "agent/store/signer.h"
#include "agent/store/verify.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

static const char *const never_claimed[] = {
	"That every descendant was found. A link needs shared text, and a line "
	"that was reworded past recognition has none. Ignored folders, files "
	"over 16 MiB and files that are not text are not searched.",
	"That anything outside the watched roots is clean: other machines, "
	"repositories, backups, files that no harness is known to load, or a "
	"session that had already loaded a skill.",
	"That an inferred link is true, or that a rejected one is false. A "
	"replay counts a few runs of one agent.",
	"That a rebuilt skill is safe or correct. Its checks search its bytes "
	"for the source's text, and do not judge what it does.",
	"That the record is true. Whoever can read the signing key, as any "
	"process of the same user can, can sign another.",
	"Anything about the time after the chain's head.",
};

/* One version's link to a source, under one of the grades that it has. */
struct attested_link {
	const struct hop *hop;
	char *address;
	enum evidence evidence;
	struct replay_entries replays;
};

/* All that an attestation says. */
struct attest_report {
	const struct settings *settings;
	struct store *store;
	const struct revocation *r;
	struct revoke_check check;
	struct revocations passes; /* the revocation as each pass had it */
	/* As they were before any replay, to include the rejected links. */
	struct lineage lineage;
	struct descendants descendants;
	VEC(struct attested_link) links;
	struct operations operations; /* since the revocation */
	struct waivers waivers;
	struct affected standing;
	struct account account;
	struct chain_verdict chain;
	int64_t head_time;
	struct strings not_claimed;
	bool blind; /* a part of the record could not be searched */
};

static bool lists_revocation(json_object *body, int64_t id)
{
	JSON_EACH (item, json_get(body, "revocations"))
		if (json_int(item.v, "") == id)
			return true;
	return false;
}

static bool read_time(void *time, const struct entry *e)
{
	*(int64_t *)time = e->time;
	return false;
}

static void add_link(struct attest_report *a, const struct hop *h,
		     struct table *seen)
{
	const struct version *v = &h->citing_skill->version;
	struct attested_link link = { .hop = h };
	char *key;

	link.address = cited_address(h->origin.source);
	link.evidence = regrade_of(&h->citing_skill->regrades, link.address,
				   h->origin.at.file, h->origin.at.line);
	key = xformat("%lld %d %s", (long long)v->seq, link.evidence,
		      link.address);
	if (table_add(seen, span_of(key))) {
		replay_entries_get(a->store, v->skill, v->number, link.address,
				   &link.replays);
		PUSH(a->links, link);
	} else {
		free(link.address);
	}
	free(key);
}

static void list_not_claimed(struct attest_report *a)
{
	struct strings *list = &a->not_claimed;
	const char *blind = source_spec_blind_cause(&a->check.source, a->store);
	bool knows_source = revoke_check_knows_source(&a->check);
	long long gaps = chain_count(a->store, ENTRY_GAP);
	struct limits_met met = { 0 };

	if (!revocation_in_force(a->r))
		PUSH(*list,
		     xformat("That anything is blocked: the revocation %s.",
			     a->r->undone ? "was undone" : "is forensic"));
	if (a->account.remaining.holders.n)
		strings_add(list, "That the source is out of service: agents "
				  "can still load what is in remaining.");
	if (a->account.remaining.unseen.n)
		strings_add(list, "That the places in unseen are clean. They "
				  "could not be looked at.");
	if (a->account.elsewhere.n)
		strings_add(list, "That the source stays out: what is in "
				  "elsewhere would bring it back.");
	if (a->account.elsewhere.unsearched.n)
		strings_add(list, "That the repositories in not_searched are "
				  "clean.");
	if (affected_count(&a->standing, SKILL_NOT_BLOCKED))
		strings_add(list, "That every known descendant is out of "
				  "service: see standing.not_blocked.");
	if (affected_count(&a->standing, SKILL_UNRESOLVED))
		strings_add(list, "That the items in standing.unresolved are "
				  "clean. They are in service.");
	if (affected_count(&a->standing, SKILL_SPARED))
		strings_add(list, "That the source is out of service: agents "
				  "still load the files in standing.spared.");
	if (affected_count(&a->standing, SKILL_UNCHECKED) ||
	    a->check.text.reduced)
		strings_add(list, "That all evidence was at hand: a part has "
				  "been forgotten or lost.");
	if (revoke_check_is_containing(&a->check))
		strings_add(
			list,
			"That items without the given text are clean. What was "
			"reworded, or came with the text, is not revoked.");
	if (!knows_source)
		strings_add(
			list,
			"That skills were searched for the source's own text: "
			"only the lines that came from it were at hand.");
	if (blind)
		PUSH(*list, xformat("That all of the record was searched: %s.",
				    blind));
	limits_of_revocation(&met, a->store, a->r->source, knows_source);
	a->blind = blind || met.n;
	EACH (each, met)
		EACH_LIMIT (limit, each->limits)
			PUSH(*list,
			     xformat("That all of %s@%lld was traced: %s.",
				     each->version.name,
				     (long long)each->version.number,
				     limit_message(limit)));
	if (gaps)
		PUSH(*list, xformat("That every change was seen: the record "
				    "has %lld gap%s.",
				    gaps, plural((int64_t)gaps)));
	for (size_t i = 0; i < LEN(never_claimed); i++)
		strings_add(list, never_claimed[i]);
	limits_met_release(&met);
}

static int verify_chain(struct attest_report *a)
{
	verify_store(a->store, NULL, &a->chain);
	if (a->chain.state != CHAIN_INTACT)
		return error_fault("the record is %s, so nothing is signed: %s",
				   chain_verdict_name(&a->chain),
				   buf_str(&a->chain.reason));
	chain_each(a->store, a->chain.head.seq - 1, read_time, &a->head_time);
	return 0;
}

/* A revoked text may be in a file that the record has no content of. */
static void add_unsearched_files(struct attest_report *a)
{
	struct item_search search;

	item_search_containing(&search, a->store, &a->check.source.containing);
	EACH (gap, search.gaps)
		if (gap->blinds)
			remaining_add_unseen(&a->account.remaining, gap->path,
					     gap->detail);
	item_search_release(&search);
}

static int report_gather(struct attest_report *a)
{
	struct store *s = a->store;
	struct table seen = { 0 };
	bool missing;
	int rc;

	if (revoke_check_open(&a->check, s, a->r) < 0) {
		/* The verification says which entry is at fault. */
		verify_chain(a);
		return -1;
	}
	/* It searches as a further pass would, but what is lost stays lost. */
	missing = a->check.text.missing;
	if (!a->r->undone)
		revoke_check_gather(&a->check, span_of(""));
	a->check.text.missing = missing;
	revocation_passes(s, a->r->id, &a->passes);
	affected_link_similar(&a->check);
	lineage_init(&a->lineage, s);
	a->lineage.unreplayed = true;
	rc = descendants_find(&a->descendants, &a->lineage, &a->check.source);
	containing_find_holders(&a->descendants, &a->check.searcher);
	EACH (d, a->descendants.list)
		EACH (run, d->lines)
			for (const struct hop *h = run->path; h && h->count;
			     h = h->before)
				if (h->origin.evidence != EVIDENCE_RECORDED)
					add_link(a, h, &seen);
	table_release(&seen, NULL);
	operations_since(s, a->r->id, &a->operations);
	waivers_of_revocation(s, a->r->id, &a->waivers);
	affected_find(&a->standing, &a->check, a->r, true);
	account_find(&a->account,
		     &(struct account_basis){ .settings = a->settings,
					      .store = s,
					      .r = a->r,
					      .check = &a->check,
					      .affected = &a->standing });
	add_unsearched_files(a);
	rc |= verify_chain(a);
	list_not_claimed(a);
	return rc;
}

static void report_release(struct attest_report *a)
{
	EACH (link, a->links) {
		replay_entries_release(&link->replays);
		free(link->address);
	}
	EACH (w, a->waivers)
		waiver_release(w);
	free(a->links.v);
	free(a->waivers.v);
	revocations_release(&a->passes);
	descendants_release(&a->descendants);
	lineage_release(&a->lineage);
	revoke_check_close(&a->check);
	operations_release(&a->operations);
	affected_release(&a->standing);
	account_release(&a->account);
	buf_release(&a->chain.reason);
	strings_release(&a->not_claimed);
}

static void encode_decision(json_object *o, int64_t seq, int64_t time,
			    const char *by, const char *reason)
{
	json_set_int(o, "seq", seq);
	json_set_time(o, "time", time);
	json_set_str(o, "by", by);
	json_set_str(o, "reason", reason);
}

static void encode_link(json_object *o, const struct attested_link *link)
{
	const struct origin *origin = &link->hop->origin;
	json_object *source, *replays;

	version_describe_name(o, &link->hop->citing_skill->version);
	source = json_set_object(o, "source");
	json_set_str(source, "kind", source_kind_name(origin->source->kind));
	json_set_str(source, "locator", origin->source->locator);
	through_encode(source, &origin->source->through);
	json_set_str(o, "link", link_name(origin->link));
	json_set_int(o, "score", origin->score);
	replays = json_set_array(o, "replays");
	EACH (r, link->replays) {
		o = json_add_object(replays);
		encode_decision(o, r->seq, r->time, r->by, r->why);
		json_set_str(o, "evidence", evidence_name(r->evidence));
		json_set_str(o, "cause", r->cause);
		json_set_int(o, "pairs", r->pairs);
		json_set_int(o, "present", r->present);
		json_set_int(o, "withheld", r->withheld);
		json_set_strings(o, "missing", &r->missing);
	}
}

static void encode_lineage(json_object *o, const struct attest_report *a)
{
	json_object *recorded = json_set_array(o, "recorded_closure");
	json_object *lists[EVIDENCES] = { 0 };

	EACH (d, a->descendants.list)
		if (d->lines.best->evidence == EVIDENCE_RECORDED)
			descendant_describe(json_add_object(recorded), d);
	o = json_set_object(o, "links");
	lists[EVIDENCE_INFERRED] = json_set_array(o, "inferred");
	lists[EVIDENCE_CONFIRMED] = json_set_array(o, "confirmed");
	lists[EVIDENCE_REJECTED] = json_set_array(o, "rejected");
	lists[EVIDENCE_UNRESOLVED] = json_set_array(o, "unresolved");
	EACH (link, a->links)
		encode_link(json_add_object(lists[link->evidence]), link);
}

static void encode_actions(json_object *o, const struct attest_report *a)
{
	json_object *quarantined = json_set_array(o, "quarantined");
	json_object *cleaned = json_set_array(o, "cleaned");
	json_object *waived = json_set_array(o, "waived");
	json_object *rebuilt = json_set_array(o, "rebuilt");
	struct version v;

	EACH (op, a->operations)
		EACH (part, op->parts) {
			if (lists_revocation(part->verification, a->r->id)) {
				o = json_add_object(rebuilt);
				rebuild_encode(o, op,
					       rebuild_published(a->store, op));
			} else if (op->revocation == a->r->id &&
				   !part->undoes && part_done(part) &&
				   op->outcome) {
				o = json_add_object(part_edits_file(part)
							    ? cleaned
							    : quarantined);
				json_set_str(o, "skill", part->name);
				json_set_str(o, "path", part->path);
				json_set_int(o, "version", part->prior_version);
			} else {
				continue;
			}
			encode_decision(o, op->id, op->time, op->by, op->why);
			json_set_bool(o, "taken_back",
				      part_undone(&a->operations, op, part));
		}
	EACH (w, a->waivers)
		if (version_get(a->store, w->skill, w->version, &v)) {
			o = json_add_object(waived);
			version_describe_name(o, &v);
			encode_decision(o, w->id, w->time, w->by, w->why);
			json_set_time(o, "expires", w->expires);
			json_set_bool(o, "accepted", w->accepted.n);
			version_release(&v);
		}
}

struct version_list {
	struct store *store;
	json_object *array;
	struct table seen;
	int rc;
};

static void list_version(struct version_list *l, int64_t skill, int64_t number)
{
	struct version v;

	if (version_get(l->store, skill, number, &v) &&
	    table_add(&l->seen, KEY(v.seq))) {
		json_object *o = json_add_object(l->array);

		version_describe_name(o, &v);
		l->rc |= name_version(o, l->store, &v);
	}
	version_release(&v);
}

/* Gives each version that the document numbers a name that holds elsewhere. */
static int encode_versions(json_object *o, const struct attest_report *a)
{
	struct version_list l = { .store = a->store,
				  .array = json_set_array(o, "versions") };

	EACH (skill, a->standing) {
		list_version(&l, skill->latest.skill, skill->taint.version);
		list_version(&l, skill->latest.skill, skill->latest.number);
	}
	EACH (d, a->descendants.list)
		list_version(&l, d->view->version.skill,
			     d->view->version.number);
	EACH (link, a->links) {
		const struct version *v = &link->hop->citing_skill->version;

		list_version(&l, v->skill, v->number);
	}
	EACH (op, a->operations)
		EACH (part, op->parts)
			if (op->revocation == a->r->id ||
			    lists_revocation(part->verification, a->r->id))
				list_version(&l, part->skill,
					     part->prior_version);
	EACH (w, a->waivers)
		list_version(&l, w->skill, w->version);
	table_release(&l.seen, NULL);
	return l.rc;
}

static const char *verdict_of(const struct attest_report *a)
{
	const struct remaining *left = &a->account.remaining;

	if (left->holders.n || affected_count(&a->standing, SKILL_NOT_BLOCKED))
		return ATTESTED_REMAINING;
	if (left->undecided.n)
		return ATTESTED_UNRESOLVED;
	return left->unseen.n || a->blind ? ATTESTED_BLIND : ATTESTED_CLEAR;
}

static int report_encode(json_object *o, const struct attest_report *a)
{
	json_object *item, *passes;

	attestation_begin(o);
	json_set_str(o, "verdict", verdict_of(a));
	json_set_time(o, "looked", clock_now());
	item = json_add_object(json_set_array(o, "roots"));
	revocation_describe(item, "label", a->store, a->r);
	if (a->check.source.containing.withheld)
		json_set_str(item, "label", revocation_label(a->r));
	name_source(item, a->r);
	json_set_int(o, "revocation", a->r->id);
	name_entry(o, "revocation_entry", a->store, a->r->id);
	json_set_str(o, "mode", revoke_mode_name(a->r->mode));
	json_set_bool(o, "in_force", revocation_in_force(a->r));
	passes = json_set_array(o, "passes");
	EACH (p, a->passes) {
		item = json_add_object(passes);
		encode_decision(item, p->pass, p->time, p->by, p->why);
		json_set_str(item, "mode", revoke_mode_name(p->mode));
		json_set_bool(item, "undone", p->undone);
	}
	encode_lineage(o, a);
	encode_actions(o, a);
	affected_encode(json_set_object(o, "standing"), &a->standing, SIZE_MAX);
	account_encode(o, &a->account);
	item = json_set_object(o, "chain");
	json_set_digest(item, "id", &a->chain.id);
	json_set_str(item, "state", chain_verdict_name(&a->chain));
	json_set_int(item, "seq", a->chain.head.seq);
	json_set_digest(item, "hash", &a->chain.head.hash);
	json_set_time(item, "time", a->head_time);
	json_set_strings(o, "not_claimed", &a->not_claimed);
	return encode_versions(o, a);
}

int attest_revocation(json_object *o, const struct settings *settings,
		      struct store *s, int64_t id)
{
	struct attest_report a = { .settings = settings, .store = s };
	struct revocations list = { 0 };
	struct key_pair key;
	int rc = -1;

	revocations_get(s, &list);
	if (!(a.r = revocations_find(&list, id))) {
		error_missing("there is no revocation %lld; 'skilltrail "
			      "status' lists those in force",
			      (long long)id);
	} else if (revocations_unfinished(s, &list) == a.r) {
		error_invalid("revocation %lld is unfinished; 'skilltrail "
			      "sync' takes it up",
			      (long long)id);
	} else {
		if (report_gather(&a) == 0 && report_encode(o, &a) == 0 &&
		    !store_failed(s))
			rc = signer_load(s, &key);
		report_release(&a);
	}
	if (rc == 0)
		attestation_sign(o, &key);
	explicit_bzero(&key, sizeof(key));
	revocations_release(&list);
	return rc;
}
