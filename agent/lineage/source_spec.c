#include "agent/lineage/source_spec.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/upgrade.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"

static const char *const kind_names[SOURCE_SPEC_KINDS] = {
	"url", "host", "file", "skill", "tool", "pack", "containing", "text",
};

const char *source_spec_kind_name(enum source_spec_kind kind)
{
	return kind_names[kind];
}

void source_spec_release(struct source_spec *s)
{
	free(s->label);
	free(s->file);
	free(s->matches.v);
	free(s->parts.v);
	strings_release(&s->packs);
	strings_release(&s->addresses);
	containing_release(&s->containing);
	*s = (struct source_spec){ 0 };
}

int source_spec_containing(struct source_spec *s,
			   const struct settings *settings, const char *text,
			   bool any_case)
{
	*s = (struct source_spec){ .kind = SOURCE_SPEC_CONTAINING,
				   .label = xstrdup(CONTAINING_LABEL) };
	if (containing_init(&s->containing, text, any_case) < 0)
		return -1;
	s->containing.withheld = settings->strict;
	return 0;
}

bool source_spec_has(const struct source_spec *s, const char *address)
{
	EACH (known, s->addresses)
		if (s->below ? path_below(address, *known) != NULL
			     : address_covers(*known, address))
			return true;
	return false;
}

bool source_spec_has_cited(const struct source_spec *s, const struct cited *c)
{
	struct strings addresses = { 0 };
	bool has = false;

	cited_addresses(c, &addresses);
	EACH (address, addresses)
		has = has || source_spec_has(s, *address);
	strings_release(&addresses);
	return has;
}

bool source_spec_has_row(const struct source_spec *s,
			 const struct stored_text_row *row)
{
	return source_spec_has_cited(
		s, &(struct cited){ .kind = row->kind,
				    .locator = (char *)row->locator,
				    .through = row->through });
}

enum source_spec_kind source_spec_shown_kind(const struct source_spec *s,
					     struct store *store)
{
	struct version v = { 0 };
	bool file = s->skill && version_latest(store, s->skill, &v) &&
		    v.kind != KIND_SKILL;

	version_release(&v);
	return file ? SOURCE_SPEC_FILE : s->kind;
}

bool source_spec_has_pack(const void *spec, const struct pack *pack)
{
	const struct source_spec *s = spec;

	/* What lies below a pack's address may be another pack's. */
	EACH (address, pack->addresses)
		if (strings_has(&s->packs, *address) ||
		    (s->kind != SOURCE_SPEC_PACK &&
		     source_spec_has(s, *address)) ||
		    (address == pack->addresses.v && !pack->market &&
		     strings_has(&s->addresses, *address)))
			return true;
	return strings_has(&s->packs, pack->key);
}

static bool may_have_packs(struct store *store, const struct strings *list)
{
	EACH (each, *list)
		if (!span_starts(span_of(*each), ADDRESS_SKILL) &&
		    packs_mention(store, *each))
			return true;
	return false;
}

void source_spec_load(struct source_spec *s, struct store *store)
{
	if (s->kind == SOURCE_SPEC_CONTAINING)
		containing_load(&s->containing, store, NULL);
	if (s->copies)
		source_parts_add_copies(&s->parts, store, s->skill);
	if (!s->skill && (may_have_packs(store, &s->packs) ||
			  may_have_packs(store, &s->addresses)))
		source_parts_add_packs(&s->parts, store, source_spec_has_pack,
				       s);
	EACH (each, s->packs) {
		struct span text = span_of(*each);
		int64_t skill;

		if (span_starts(text, ADDRESS_SKILL) &&
		    span_number(span_skip(text, strlen(ADDRESS_SKILL)), &skill))
			source_parts_add_skill(&s->parts, store, skill);
	}
	source_parts_sort(&s->parts);
}

bool source_spec_has_skill(const struct source_spec *s, int64_t skill)
{
	return source_spec_has_version(s, skill, INT64_MAX);
}

bool source_spec_has_version(const struct source_spec *s, int64_t skill,
			     int64_t version)
{
	char *address = address_of_skill(skill, 0);
	bool has = skill == s->skill ? !s->version && !s->file
				     : source_spec_has(s, address);

	free(address);
	return has || source_parts_have(&s->parts, skill, version);
}

const char *source_spec_blind_cause(const struct source_spec *s,
				    struct store *store)
{
	const char *keyed = s->kind <= SOURCE_SPEC_HOST	  ? ADDRESS_KEYED "web"
			    : s->kind == SOURCE_SPEC_FILE ? ADDRESS_KEYED "file"
			    : s->kind == SOURCE_SPEC_TOOL ? ADDRESS_KEYED "tool"
							  : NULL;

	if (s->kind != SOURCE_SPEC_TOOL && s->kind != SOURCE_SPEC_TEXT &&
	    s->kind != SOURCE_SPEC_CONTAINING && upgrade_is_pending(store))
		return upgrade_blind_cause(store);
	if (!keyed || !source_index_has(store, keyed) ||
	    (s->addresses.n == 1 && str_eq(s->label, s->addresses.v[0]) &&
	     source_index_has(store, s->label)))
		return NULL;
	if (fingerprint_key_check(store))
		return "the key cannot be read, so sources that were recorded "
		       "under strict privacy cannot be looked up";
	if (chain_count(store, ENTRY_KEY))
		return "the key has been replaced, so sources that were "
		       "recorded under strict privacy before that cannot be "
		       "looked up";
	return NULL;
}

json_object *source_spec_encode(const struct source_spec *s)
{
	json_object *o = json_object_new_object(), *list = NULL;

	json_set_str(o, "kind", source_spec_kind_name(s->kind));
	json_set_str(o, "label", s->label);
	json_set_strings(o, "addresses", &s->addresses);
	json_set_bool(o, "below", s->below);
	if (s->skill) {
		json_set_int(o, "skill", s->skill);
		json_set_int(o, "version", s->version);
		json_set_str(o, "file", s->file);
	}
	if (s->copies)
		json_set_bool(o, "copies", true);
	if (s->kind == SOURCE_SPEC_CONTAINING)
		containing_encode(o, &s->containing);
	if (s->packs.n)
		json_set_strings(o, "packs", &s->packs);
	if (s->matches.n)
		list = json_set_array(o, "sighted");
	EACH (line, s->matches) {
		json_object *row = json_add(list, json_object_new_array());
		const int64_t n[] = { line->skill, line->at.version,
				      (int64_t)line->at.file,
				      (int64_t)line->at.line + 1, line->score };

		for (size_t i = 0; i < LEN(n); i++)
			json_add(row, json_object_new_int64(n[i]));
		json_add(row, json_object_new_string(link_name(line->link)));
	}
	return o;
}

bool source_spec_decode(struct source_spec *s, json_object *o)
{
	*s = (struct source_spec){ .label = span_dup(json_text(o, "label")),
				   .below = json_true(o, "below"),
				   .copies = json_true(o, "copies"),
				   .skill = json_int(o, "skill"),
				   .version = json_int(o, "version") };
	str_set(&s->file, json_str(o, "file"));
	containing_decode(&s->containing, o);
	JSON_EACH (address, json_get(o, "addresses"))
		PUSH(s->addresses, span_dup(json_text(address.v, "")));
	JSON_EACH (pack, json_get(o, "packs"))
		PUSH(s->packs, span_dup(json_text(pack.v, "")));
	JSON_EACH (row, json_get(o, "sighted")) {
		enum link link = link_named(json_str(json_at(row.v, 5), ""));
		struct line_id at;
		int64_t n[5];

		for (size_t i = 0; i < LEN(n); i++)
			n[i] = json_int(json_at(row.v, i), "");
		at = (struct line_id){ n[1], (size_t)n[2], (size_t)n[3] - 1 };
		PUSH(s->matches,
		     (struct matched_line){ n[0], at, link, (int)n[4] });
	}
	while (s->kind < SOURCE_SPEC_TEXT &&
	       !json_is(o, "kind", kind_names[s->kind]))
		s->kind++;
	return json_is(o, "kind", kind_names[s->kind]);
}
