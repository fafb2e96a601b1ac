// What fields and buttons do. Views hold no listeners: they mark an element
// with data-live, data-copy or data-again, and these act on it.

import { expire } from './api.js';
import { byId } from './dom.js';
import { here, route, to } from './route.js';

const SAID_MS = 3000;

let silence = 0;

/** @param {string} text */
function say(text) {
	byId('said').textContent = text;
	clearTimeout(silence);
	silence = setTimeout(() => byId('said').replaceChildren(), SAID_MS);
}

/** @param {HTMLElement} button */
async function copy(button) {
	try {
		await navigator.clipboard.writeText(button.dataset.copy ?? '');
		say('Copied');
	} catch {
		getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
		say('The browser would not copy it. It is selected: press Ctrl+C.');
	}
}

/** @param {() => void} draw */
export function listen(draw) {
	document.addEventListener('click', event => {
		const target = /** @type {HTMLElement} */ (event.target);

		if (target.id === 'skip') {
			event.preventDefault();
			byId('main').focus();
		} else if (target.dataset.copy !== undefined) {
			copy(target);
		} else if (target.dataset.again !== undefined) {
			expire(name => name.startsWith(target.dataset.again ?? ''));
			say('Looking again');
			draw();
		}
	});
	// Typing a filter leaves one entry in the history, not one for each letter.
	document.addEventListener('input', event => {
		const field = /** @type {HTMLInputElement} */ (event.target);

		if (field.dataset.live !== undefined) {
			history.replaceState(history.state, '',
				here({ [field.name]: field.value, page: null, line: null }));
			draw();
		}
	});
	document.addEventListener('submit', event => {
		const form = new FormData(/** @type {HTMLFormElement} */ (event.target));

		event.preventDefault();
		location.hash = to(route().view,
			Object.fromEntries(Array.from(form, ([name, value]) => [name, `${value}`.trim()])));
	});
	document.addEventListener('keydown', event => {
		const field = document.querySelector('main input');

		if (event.key === '/' && !event.ctrlKey && !event.metaKey && field instanceof HTMLElement &&
			!document.activeElement?.matches('input, select')) {
			event.preventDefault();
			field.focus();
		}
	});
}
