import { endlessList, json, page, script } from "./mock.js";

export const VIDEO = "tea_desk-01";

const more = (token) => ({ continuationItemRenderer: { continuationEndpoint: { continuationCommand: { token } } } });
const results = (...ids) => ({
  itemSectionRenderer: {
    contents: ids.map((videoId) => ({ videoRenderer: { videoId, title: { simpleText: "Tea" } } })),
  },
});

/** Only the player knows the token without which a track is empty. */
function application(globals) {
  Object.assign(window, globals, { ytcfg: { data_: { INNERTUBE_CONTEXT: { client: { clientName: "WEB" } } } } });
  const player = document.querySelector("#movie_player");
  if (!player)
    return endlessList(() =>
      fetch("/youtubei/v1/search", { method: "POST" }).then((reply) => reply.text().then(() => false)),
    );
  player.loadModule = () => {};
  player.setOption = (_module, _name, { languageCode }) =>
    languageCode &&
    fetch(`/api/timedtext${location.search}&lang=${languageCode}&fmt=json3&pot=1`).then((reply) => reply.text());
}

function watchPage() {
  const track = (languageCode) => ({ languageCode, baseUrl: `/api/timedtext?v=${VIDEO}&exp=xpe&lang=${languageCode}` });
  const comments = { itemSectionRenderer: { targetId: "comments-section", contents: [more("top")] } };
  const globals = {
    ytInitialPlayerResponse: {
      videoDetails: { videoId: VIDEO, title: "Tea" },
      captions: { playerCaptionsTracklistRenderer: { captionTracks: [track("en"), track("de")] } },
    },
    ytInitialData: { contents: { twoColumnWatchNextResults: { results: [comments] } } },
  };
  return page(`<div id="movie_player"></div>${script(application, globals)}`);
}

function commentsPage({ continuation, context }) {
  if (context.client.clientName !== "WEB") return json({}, { status: 400 });
  const commentKey = continuation === "top" ? "a" : "a.1";
  const replies = continuation === "top" ? { commentRepliesRenderer: { contents: [more("replies")] } } : undefined;
  const continuationItems = [
    { commentThreadRenderer: { commentViewModel: { commentViewModel: { commentKey } }, replies } },
  ];
  const payload = { commentEntityPayload: { properties: { commentId: commentKey } } };
  return json({
    onResponseReceivedEndpoints: [
      { appendContinuationItemsAction: { targetId: "comments-section", continuationItems } },
    ],
    frameworkUpdates: { entityBatchUpdate: { mutations: [{ entityKey: commentKey, payload }] } },
  });
}

export function youtube() {
  return {
    hosts: ["www.youtube.com"],
    answer({ url, body }) {
      const cue = (second) => ({
        tStartMs: second * 1000,
        segs: [{ utf8: `${url.searchParams.get("lang")} ${second}.` }],
      });
      switch (url.pathname) {
        case "/watch":
          return watchPage();
        case "/api/timedtext":
          return json(url.searchParams.has("pot") ? { events: [0, 65, 3723].map(cue) } : "");
        case "/youtubei/v1/next":
          return commentsPage(JSON.parse(body));
        case "/youtubei/v1/search": {
          const appendContinuationItemsAction = { continuationItems: [results(VIDEO, "tea_desk-02")] };
          return json({ onResponseReceivedCommands: [{ appendContinuationItemsAction }] });
        }
        default: {
          const primaryContents = { sectionListRenderer: { contents: [results(VIDEO), more("second")] } };
          const ytInitialData = { contents: { twoColumnSearchResultsRenderer: { primaryContents } } };
          return page(`<body>${script(application, { ytInitialData })}`);
        }
      }
    },
  };
}
