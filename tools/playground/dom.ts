/** A mod's text enters the page only through these, as text nodes. */

export function find<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const created = create("button", className, ...children);
  created.type = "button";
  created.addEventListener("click", onClick);
  return created;
}

const BATCH = 200;

/** Adds a batch of items and a button for the next, so that a huge list cannot freeze the page. */
export function appendInBatches<Item>(parent: HTMLElement, items: Item[], show: (item: Item) => HTMLElement): void {
  parent.append(...items.slice(0, BATCH).map(show));
  if (items.length <= BATCH) return;
  const showMore = (): void => {
    const last = more.previousElementSibling;
    more.remove();
    appendInBatches(parent, items.slice(BATCH), show);
    last?.nextElementSibling?.querySelector<HTMLElement>("select, summary, button")?.focus();
  };
  const more = button("more", showMore, `Show more (${String(items.length - BATCH)} left)`);
  parent.append(more);
}
