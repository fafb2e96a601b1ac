#include "agent/cli/containing.h"

#include "agent/cli/matches.h"
#include "scanner/base/utf8.h"

#define SHOWN_MAX 120 /* bytes */

/* A shorter text will be in many items, if it is not yet. */
#define TELLING_BYTES 5

/* Fewer holders than this are not many, even if they are all that there is. */
#define MANY_HOLDERS 3

bool containing_is_given(const struct invocation *in)
{
	return flag(in, "containing") || flag(in, "ignore-case");
}

int operand_containing(const struct invocation *in, struct source_spec *out)
{
	*out = (struct source_spec){ 0 };
	if (!flag(in, "containing"))
		return error_invalid("--ignore-case needs --containing TEXT");
	if (in->count || flag(in, "text"))
		return error_invalid("--containing takes the place of SOURCE "
				     "and of --text; quote a TEXT of several "
				     "words");
	return source_spec_containing(out, &in->settings,
				      flag(in, "containing"),
				      flag(in, "ignore-case"));
}

void label_containing(struct buf *out, const struct containing *c)
{
	char *quote = containing_quote(c);
	struct span shown = span_take(span_of(quote), SHOWN_MAX);

	while (shown.n && utf8_continues(quote[shown.n]))
		shown.n--;
	buf_addc(out, '\'');
	buf_add(out, shown);
	buf_adds(out, quote[shown.n] ? "'..." : "'");
	if (c->any_case && !c->indicator.is_digest)
		buf_adds(out, ", in any case");
	free(quote);
}

void label_revocation(struct buf *out, struct store *s,
		      const struct revocation *r)
{
	struct containing c;

	if (containing_of_revocation(&c, s, r))
		label_containing(out, &c);
	else
		buf_adds(out, revocation_label(r));
	containing_release(&c);
}

void containing_survey_make(struct containing_survey *out, struct store *s,
			    const struct revocation *r, bool preview)
{
	struct item_search *search = &out->search;
	struct containing c;

	out->made = containing_of_revocation(&c, s, r) && !r->undone &&
		    item_search_containing(search, s, &c);
	if (out->made && preview) {
		out->holders = search->matched.skills + search->matched.others;
		out->items = search->searched.skills + search->searched.others;
		out->common = c.indicator.text.n < TELLING_BYTES ||
			      (out->holders >= MANY_HOLDERS &&
			       out->holders * 2 > out->items);
	}
	containing_release(&c);
}

void containing_survey_print(struct output *out,
			     const struct containing_survey *survey)
{
	print_search_gaps(out, &survey->search, true);
	if (survey->common)
		output_line(out, RED,
			    "The text is short or common: it is in %zu of %zu "
			    "item%s, and any item that gains it is taken too.",
			    survey->holders, survey->items,
			    plural((int64_t)survey->items));
	else if (survey->holders)
		output_line(out, PLAIN, "It is in %zu of %zu item%s.",
			    survey->holders, survey->items,
			    plural((int64_t)survey->items));
}

void containing_survey_encode(json_object *o,
			      const struct containing_survey *survey)
{
	if (survey->made)
		search_gaps_describe(o, &survey->search);
	if (!survey->items && !survey->common)
		return;
	o = json_set_object(o, "share");
	json_set_int(o, "holders", (int64_t)survey->holders);
	json_set_int(o, "items", (int64_t)survey->items);
	json_set_bool(o, "common", survey->common);
}

void containing_survey_release(struct containing_survey *survey)
{
	item_search_release(&survey->search);
}
