// Draws the view that the address names, again whenever more is known.

import { GONE, LOCKED, answers, ask, forgetAll, sweep } from './api.js';
import { listen } from './controls.js';
import { byId, h } from './dom.js';
import { findings } from './findings.js';
import { alarms, pulse } from './health.js';
import { spelledOut } from './invisible.js';
import { key, takeKey } from './key.js';
import { lineage } from './lineage.js';
import { isLive, keepFollowing, keepFresh, stopFollowing } from './live.js';
import { again, badge, command, empty, given, heading } from './parts.js';
import { patch } from './patch.js';
import { reach } from './reach.js';
import { route, to } from './route.js';
import { skill } from './skill.js';
import { skills } from './skills.js';
import { timeline } from './timeline.js';
import { setHome } from './words.js';

/** The old view stays this long at most, so that a quick one does not flicker. */
const PATIENCE_MS = 200;

/** @type {{name: string, label?: string, under?: string, draw: (r: Route, s: Status) => Page}[]} */
const VIEWS = [
	{ name: '', label: 'Timeline', draw: timeline },
	{ name: 'skills', label: 'Skills', draw: skills },
	{ name: 'skill', under: 'skills', draw: skill },
	{ name: 'lineage', label: 'Lineage', draw: lineage },
	{ name: 'findings', label: 'Findings', draw: findings },
	{ name: 'reach', label: 'Reach', draw: reach },
];

/** @type {Map<string, number>} how far each address was scrolled */
const scrolled = new Map();

/** @type {{top?: number} | null} set from a change of address until its view is whole */
let arriving = {};
let holding = 0, shown = route();

/**
 * @param {string} title
 * @param {string} lead
 * @param {Child[]} advice
 * @returns {Page}
 */
function trouble(title, lead, ...advice) {
	return { title, body: [heading(title), empty(lead, ...advice)] };
}

/**
 * Nothing of an earlier answer is left up: it could be taken for the present.
 * @param {Answer<Status>} status
 * @returns {Page}
 */
function page(status) {
	const r = route(), view = VIEWS.find(each => each.name === r.view);
	const restart = ['Open the whole link that this command prints:', command('skilltrail serve')];

	if (!key())
		return trouble('No key', 'This tab has no key',
			'The key is in the link, and is kept only for the tab that opened it.', ...restart);
	if (status.error === LOCKED)
		return trouble('Key refused', 'The server does not accept the key of this tab',
			'Each start of the server makes a new one.', ...restart);
	if (status.error === GONE)
		return trouble('No server', 'The server does not answer',
			'This page keeps trying. The watcher does not need the server.', ...restart);
	if (!status.value)
		return {
			title: 'The record',
			body: [given(status, () => null), status.time && h('p', {}, again('', 'Look again'))],
		};
	if (!view)
		return trouble('No such view', 'Nothing is at this address', h('a', { href: to('') }, 'Timeline'));
	setHome(status.value.home);
	keepFollowing(status.value.entries);
	const { title, body } = view.draw(r, status.value);

	return { title, body: [alarms(status.value), body] };
}

function links() {
	const name = route().view, current = VIEWS.find(view => view.name === name)?.under ?? name;

	return VIEWS.filter(view => view.label).map(view =>
		h('a', { href: to(view.name), 'aria-current': view.name === current && 'page' }, view.label));
}

/**
 * Moves to the new content: back to where it was left, else to its start.
 * @param {number | undefined} top
 */
function arrive(top) {
	const now = route(), line = document.querySelector('[aria-current=location]');
	/** @param {string} name */
	const changed = name => now.params[name] !== shown.params[name];

	if (now.view !== shown.view || changed('path'))
		byId('main').focus({ preventScroll: true });
	if (top !== undefined)
		scrollTo(0, top);
	else if (line)
		line.scrollIntoView({ block: 'center' });
	else if (now.view !== shown.view || ['path', 'source', 'page', 'cursor', 'version'].some(changed))
		scrollTo(0, 0);
	shown = now;
}

function draw() {
	/** @type {Answer<Status>} */
	const status = key() ? ask('status') : {};
	const { title, body } = page(status), main = byId('main'), waiting = sweep();
	const hadFocus = main.contains(document.activeElement);

	main.setAttribute('aria-busy', `${waiting}`);
	if (waiting && holding)
		return;
	document.title = `${spelledOut(title)} · skilltrail`;
	patch(byId('views'), h('nav', {}, links()));
	patch(byId('pulse'), h('div', {}, status.value
		? pulse(status.value, isLive())
		: status.time && badge('warn', 'State unknown')));
	patch(main, h('main', {}, h('div.stack', { 'data-key': route().view }, body)));
	if (hadFocus && !main.contains(document.activeElement))
		main.focus({ preventScroll: true });
	if (arriving)
		arrive(arriving.top);
	if (!waiting)
		arriving = null;
	main.dataset.address = location.hash;
}

function navigate() {
	if (takeKey()) {
		stopFollowing();
		forgetAll();
	}
	// An entry of the history that has no state is a new one.
	arriving = { top: history.state ? scrolled.get(location.hash) : undefined };
	history.replaceState({}, '');
	clearTimeout(holding);
	holding = setTimeout(() => {
		holding = 0;
		draw();
	}, PATIENCE_MS);
	draw();
}

history.scrollRestoration = 'manual';
addEventListener('scroll', () => arriving || scrolled.set(location.hash, scrollY));
addEventListener('hashchange', navigate);
answers.addEventListener('answer', draw);
listen(draw);
keepFresh(draw);
navigate();
