// Posts with comments on six sites. `replies` gives the number of replies of each top-level comment.

import { json, script } from "../sites/mock.js";
import { partials, shadowList, virtualList } from "./lists.js";
import { BILIBILI_API, XHS_API, bilibiliVideo, douyinPost, newId, serve, xhsNote } from "./posts.js";

const TIME = 1765157528;

/** The comments of one post, cut into pages. A thread's first `inline` replies come with its root. */
class Forest {
  /** A test may set this to a function of a page's URL, whose result, if any, is sent in its place. */
  intercept = () => {};

  constructor(web, { replies, size = 10 }, { inline = 0, repeatsInline = false } = {}) {
    Object.assign(this, { web, replies, size, inline });
    // Ids have 19 digits, and each reply but the first answers the one before it.
    const idOf = (root, reply) => String(7_000_000_000_000_000_001n + BigInt(root * 1000 + reply));
    const comment = (root, reply) => ({
      id: idOf(root, reply),
      root: idOf(root, 0),
      parent: reply ? idOf(root, reply - 1) : null,
      text: `评论 ${root}.${reply}`,
      replies: reply ? [] : Array.from({ length: replies[root] }, (_, index) => comment(root, index + 1)),
    });
    this.roots = replies.map((_, root) => comment(root, 0));
    this.all = this.roots.flatMap((root) => [root, ...root.replies]);
    this.start = repeatsInline ? 0 : inline;
  }

  /** Serves every page at `address(root, offset)`, and returns what a list in the page needs to know. */
  publish(address, answer) {
    const pages = new Map();
    const paginate = (root, comments, start) => {
      const urls = [];
      for (let offset = start; offset < comments.length || !urls.length; offset += this.size) {
        const next = offset + this.size < comments.length ? offset + this.size : null;
        urls.push(new URL(address(root, offset)).href);
        pages.set(urls.at(-1), { root, offset, next, comments: comments.slice(offset, offset + this.size) });
      }
      return urls;
    };
    const requests = { "": paginate(null, this.roots, 0) };
    this.roots.forEach((root, index) => {
      if (root.replies.length > this.inline) requests[index] = paginate(root, root.replies, this.start);
    });
    this.web.route(
      (url) => pages.has(url.href),
      async (url, { headers }) =>
        (await this.intercept(url)) ?? json(answer(pages.get(url.href)), { origin: headers.origin }),
    );
    this.requests = requests;
    return { requests, replies: this.replies, size: this.size, inline: this.inline };
  }
}

const pane = (attributes) =>
  `<div ${attributes} style="height: 90vh; width: 500px; overflow: auto"><div id="list"></div></div>`;

export function xhs(web, shape) {
  const forest = new Forest(web, shape, { inline: 1 });
  const post = xhsNote(web, {
    note: () => ({ interactInfo: { commentCount: `${forest.all.length}` } }),
    body: () => list,
  });
  const entry = ({ id, parent, text, replies }) => ({
    id,
    content: text,
    create_time: TIME * 1000,
    like_count: "1.2万",
    ip_location: "上海",
    user_info: { user_id: "u", nickname: "作者" },
    ...(parent
      ? { target_comment: { id: parent, user_info: { nickname: "对方" } } }
      : {
          sub_comments: replies.slice(0, 1).map(entry),
          sub_comment_count: `${replies.length}`,
          sub_comment_has_more: replies.length > 1,
          sub_comment_cursor: "c1",
        }),
  });
  const pages = forest.publish(
    (root, offset) =>
      `${XHS_API}/api/sns/web/v2/comment/${root ? `sub/page?root_comment_id=${root.id}&` : "page?"}note_id=${post.id}&cursor=${offset ? `c${offset}` : ""}`,
    ({ comments, next }) => ({
      code: 0,
      success: true,
      data: { comments: comments.map(entry), cursor: `c${next}`, has_more: !!next },
    }),
  );
  const parts = {
    pane: ".note-scroller",
    row: "<div class=comment-item>评论</div>",
    button: "<div class=show-more>展开更多回复</div>",
  };
  const list = pane('class="note-scroller"') + script(virtualList, { ...pages, ...parts });
  return Object.assign(forest, post);
}

/** The overlay layout, whose list is closed until its icon is clicked. */
export function douyin(web, shape) {
  const forest = new Forest(web, shape);
  const post = douyinPost(web, { body: () => list });
  const entry = ({ id, root, parent, text, replies }) => ({
    cid: id,
    text,
    create_time: TIME,
    digg_count: 7,
    user: { uid: "u", nickname: "作者" },
    reply_id: parent ? root : "0",
    reply_to_reply_id: parent && parent !== root ? parent : "0",
    reply_comment: null,
    reply_comment_total: replies.length,
  });
  const pages = forest.publish(
    (root, offset) =>
      `https://www.douyin.com/aweme/v1/web/comment/list/${root ? `reply/?comment_id=${root.id}&item_id` : "?aweme_id"}=${post.id}&cursor=${offset}`,
    ({ comments, next }) => ({
      status_code: 0,
      comments: comments.map(entry),
      cursor: next,
      has_more: next ? 1 : 0,
      total: forest.all.length,
    }),
  );
  const button = "<button class=comment-reply-expand-btn>展开更多</button>";
  const open = `(options) => (document.querySelector("i").onclick = ({ isTrusted }) => {
    if (isTrusted) (document.querySelector("[hidden]").hidden = false), (${virtualList})(options);
  })`;
  const list =
    `<i data-e2e="feed-comment-icon">评论</i>${pane('hidden data-e2e="comment-list"')}` +
    script(open, { ...pages, pane: "[data-e2e=comment-list]", row: "评论", button });
  return Object.assign(forest, post);
}

export function bilibili(web, shape) {
  const forest = new Forest(web, shape, { inline: 3, repeatsInline: true });
  const post = bilibiliVideo(web, { body: () => list });
  const entry = ({ id, root, parent, text, replies }) => ({
    rpid_str: id,
    root_str: parent ? root : "0",
    parent_str: parent ?? "0",
    ctime: TIME,
    like: 7,
    rcount: replies.length,
    member: { mid: "1", uname: "作者" },
    content: { message: text },
    reply_control: { location: "IP属地：上海" },
    replies: replies.length ? replies.slice(0, 3).map(entry) : null,
  });
  const api = (path) => `${BILIBILI_API}/x/v2/reply/${path}&oid=${post.id.slice(2)}`;
  const pages = forest.publish(
    (root, offset) =>
      api(
        root
          ? `reply?root=${root.id}&pn=${offset / forest.size + 1}`
          : `wbi/main?pagination_str={"offset":"${offset || ""}"}`,
      ),
    ({ root, offset, next, comments }) => {
      const page = root && { num: offset / forest.size + 1, size: forest.size, count: root.replies.length };
      const cursor = { is_end: !next, all_count: forest.all.length, pagination_reply: { next_offset: `${next}` } };
      return { code: 0, data: { ...(root ? { page } : { cursor }), replies: comments.map(entry) } };
    },
  );
  const list = script(shadowList, pages);
  return Object.assign(forest, post);
}

/** An article, which lies on another host than the API. */
export function zhihu(web, shape) {
  const forest = new Forest(web, shape, { inline: 2, repeatsInline: true });
  const id = newId(19);
  const entry = ({ id, parent, text, replies }) => ({
    id,
    content: `<p>${text}</p>`,
    created_time: TIME,
    like_count: 7,
    author: { id: "u", name: "作者" },
    comment_tag: [{ type: "ip_info", text: "IP 属地上海" }],
    reply_comment_id: parent ?? "0",
    child_comment_count: replies.length,
    child_comments: replies.slice(0, 2).map(entry),
  });
  const address = (root, offset) =>
    `https://www.zhihu.com/api/v4/comment_v5/${root ? `comment/${root.id}/child_comment?order_by=ts` : `articles/${id}/root_comment?order_by=score`}&limit=20&offset=${offset || ""}`;
  forest.publish(address, ({ root, next, comments }) => ({
    data: comments.map(entry),
    paging: { is_end: !next, next: address(root, next) },
  }));
  const initialState = { currentUser: "me", entities: { articles: { [id]: { commentCount: forest.all.length } } } };
  const markup = () => `<script id="js-initialData" type="text/json">${JSON.stringify({ initialState })}</script>`;
  serve(web, id, "https://www.zhihu.com/", markup);
  return Object.assign(forest, serve(web, id, `https://zhuanlan.zhihu.com/p/${id}`, markup));
}

/** Replies nest to any depth. Two come with each comment, and a button brings each further page. */
export function reddit(web, shape) {
  const { all, roots, size } = new Forest(web, shape);
  const id = newId(7);
  const source = `/svc/shreddit/more-comments/test/t3_${id}`;
  const gaps = new Map();
  const gap = (loading, cursor, fill) => {
    gaps.set(cursor, fill);
    const button =
      loading === "action" ? "<button>more replies</button><p slot=loading hidden><button>Loading</button></p>" : "…";
    return `<faceplate-partial loading="${loading}" src="${source}"><input type=hidden name=cursor value="${cursor}">${button}</faceplate-partial>`;
  };
  const comment = ({ id, parent, text }, inner) =>
    `<shreddit-comment style="display: block" thingid="t1_${id}" ${parent ? `parentid="t1_${parent}"` : ""} author="author" score="-3"
      created="2025-12-08T01:32:08.000000+0000"><div slot="comment" style="height: 80px"><p>${text}</p></div>${inner}</shreddit-comment>`;
  const chain = ([reply, ...rest], room) => {
    if (!reply) return "";
    return room
      ? comment(reply, chain(rest, room - 1))
      : gap("action", `${reply.id}=`, () => chain([reply, ...rest], size));
  };
  const top = (offset) =>
    roots
      .slice(offset, offset + size)
      .map((root) => comment(root, chain(root.replies, 2)))
      .join("") + (roots[offset + size] ? gap("lazy", `top+${offset}`, () => top(offset + size)) : "");
  web.route(`https://www.reddit.com${source}`, async (_, request) => {
    const form = new URLSearchParams(Buffer.concat(await request.toArray()).toString());
    return gaps.get(form.get("cursor"))();
  });
  const markup = () => `<shreddit-app user-logged-in="true">
    <shreddit-post id="t3_${id}" post-title="Post" comment-count="${all.length}"></shreddit-post>
    <shreddit-comment-tree>${top(0)}</shreddit-comment-tree></shreddit-app>${script(partials)}`;
  return { all, ...serve(web, id, `https://www.reddit.com/r/test/comments/${id}/`, markup) };
}

/** The labels are in another language, and the last page is behind a prompt. */
export function x(web, shape) {
  const forest = new Forest(web, shape, { inline: 1 });
  const id = newId(19);
  const tweet = ({ id: rest_id, parent = id, text = "Post" }) => {
    const legacy = {
      full_text: text,
      created_at: "Mon Dec 08 01:32:08 +0000 2025",
      favorite_count: 7,
      in_reply_to_status_id_str: parent ?? id,
    };
    const core = { user_results: { result: { core: { name: "作者", screen_name: "author" } } } };
    return { itemContent: { tweet_results: { result: { rest_id, core, legacy } } } };
  };
  const cursor = (cursorType, value, actionText) => ({
    itemContent: { cursorType, value, displayTreatment: { actionText } },
  });
  const items = (root, comments, next) =>
    [...comments.map(tweet), ...(next ? [cursor("ShowMore", `${root.id}-${next}`, "Antworten anzeigen")] : [])].map(
      (item) => ({ item }),
    );
  const thread = (root) => ({
    entryId: `conversationthread-${root.id}`,
    content: { items: items(root, [root, ...root.replies.slice(0, 1)], root.replies.length > 1 && 1) },
  });
  const top = ({ offset, next, comments }) => {
    const isPrompt = next + forest.size >= forest.roots.length;
    const more = isPrompt
      ? cursor("ShowMoreThreadsPrompt", `top-${next}`, "Anzeigen")
      : { cursorType: "Bottom", value: `top-${next}` };
    const ad = { item: { itemContent: { ...tweet({ id: "1" }).itemContent, promotedMetadata: {} } } };
    return [
      ...(offset ? [] : [{ entryId: `tweet-${id}`, content: tweet({ id, parent: "" }) }]),
      ...comments.map(thread),
      { entryId: "conversationthread-1", content: { items: [ad] } },
      { entryId: "tweetdetailrelatedtweets-2", content: { items: [{ item: tweet({ id: "2" }) }] } },
      ...(next ? [{ entryId: "cursor-1", content: more }] : []),
    ];
  };
  const pages = forest.publish(
    (root, offset) =>
      `https://x.com/i/api/graphql/q/TweetDetail?variables=${JSON.stringify({ focalTweetId: id, cursor: offset ? `${root?.id ?? "top"}-${offset}` : undefined })}`,
    (page) => {
      const { root, comments, next } = page;
      const step = root
        ? {
            type: "TimelineAddToModule",
            moduleEntryId: `conversationthread-${root.id}`,
            moduleItems: items(root, comments, next),
          }
        : { type: "TimelineAddEntries", entries: top(page) };
      return { data: { threaded_conversation_with_injections_v2: { instructions: [step] } } };
    },
  );
  const parts = {
    row: `<button data-follow>Folgen</button>`,
    button: "<button>Antworten anzeigen</button>",
    endButton: "<button>Anzeigen</button>",
  };
  const watch = () => addEventListener("click", ({ target }) => "follow" in target.dataset && fetch("/follow"));
  const markup = () =>
    `<a data-testid="AppTabBar_Profile_Link" href="/me"></a><div data-testid="primaryColumn" id="list"></div>` +
    script(watch) +
    script(virtualList, { ...pages, ...parts });
  return Object.assign(forest, serve(web, id, `https://x.com/author/status/${id}`, markup));
}
