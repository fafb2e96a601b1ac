// Where a revocation would leave things: what remains, what would bring the
// source back, and who ran with it.

import { h } from './dom.js';
import { badge, notice } from './parts.js';
import { count, moment, number, short } from './words.js';

const ROWS_SHOWN = 20;

const VERBS = new Map([
	['source', 'read the source'],
	['wrote', 'wrote'],
	['read', 'read'],
	['command', 'called'],
	['subagent', 'started'],
	['context', 'was given'],
	['description', 'was offered'],
	['inherited', 'inherited'],
]);

/**
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 */
function list(title, items, draw) {
	return items.length > 0 && h('div', { role: 'group', 'aria-label': title },
		h('strong', {}, title),
		h('ul.plain', {}, items.slice(0, ROWS_SHOWN).map(item => h('li', {}, draw(item))),
			items.length > ROWS_SHOWN && h('li.dim', {},
				`And ${number(items.length - ROWS_SHOWN)} more, which the command lists with --json.`)));
}

/** @param {string} text */
function path(text) {
	return h('code', {}, short(text));
}

/** @param {Holding} held */
function holding({ kind, name, repository, work_tree: workTree, source, paths, presumed }) {
	const where = source ?? workTree ?? repository;

	return [badge('warn', kind), ` ${name} `, where && path(where), ': ',
		paths[0], paths.length > 1 && ` and ${number(paths.length - 1)} more`,
		presumed && ' (as installed; upstream not seen)'];
}

/** @param {Exposure} e */
function exposure(e) {
	const item = e.kind === 'skill' ? `${e.skill}@${e.version}` : e.path && path(e.path);

	return [h('span.dim', {}, moment(e.time)), ` ${e.harness} ${e.session} `,
		e.project && ['in ', path(e.project), ' '], VERBS.get(e.how) ?? 'loaded', ' ', item, ' ',
		e.certainty !== 'seen' && badge('plain', e.certainty),
		!e.proven && badge('plain', 'unproven holder')];
}

/**
 * Says why the revocation would be no all-clear. It never says that it is one,
 * since only `revoke --yes` and `attest` see the disk afterwards.
 * @param {Preview} p
 */
export function verdict(p) {
	const failed = p.remaining.length > 0 || p.skills.some(s => s.state === 'not_blocked');
	const reasons = [
		p.remaining.length > 0 ? `${count(p.remaining.length, 'holder')} could still be loaded`
			: failed && 'not everything can be moved',
		p.undecided.length > 0 && `${count(p.undecided.length, 'item is', 'items are')} unresolved`,
		p.unseen.length > 0 ? `${count(p.unseen.length, 'place')} could not be looked at`
			: p.blind && p.cause,
	].filter(Boolean);

	return reasons.length > 0 &&
		notice(failed ? 'bad' : 'warn', 'Would not be clear:', `${reasons.join('; ')}.`);
}

/** @param {Preview} p */
export function account(p) {
	return [
		list('Would remain', p.remaining, r => [path(r.path), `: ${r.reason}`]),
		list('Could not look at', p.unseen, u => [path(u.path), `: ${u.reason}`]),
		list('Would bring it back', p.elsewhere, holding),
		list('Not searched in full', p.not_searched,
			u => [path(u.repository ?? 'repositories'), `: ${u.reason}`]),
		list('Would stay, and name it', Array.from(new Set(p.mentions.map(m => m.path))), path),
		list('Exposed sessions', p.exposed, exposure),
		p.exposed.length > 0
			? h('p', {}, 'Change the credentials that these sessions could reach.')
			: h('p.dim', {}, 'No session on record was exposed.'),
		p.session_history.missing.map(gap => h('p', {}, badge('warn', 'incomplete history'), ` ${gap}`)),
	];
}
