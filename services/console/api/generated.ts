// Generated from /openapi.json by `npm run console:types`. Do not edit.

export type NewChannelInput =
  | {
      type: "webhook";
      url: string;
      secret?: string;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    }
  | {
      type: "telegram";
      token: string;
      chat_id?: number | string;
      thread_id?: number;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    }
  | {
      type: "email";
      to: string | string[];
      url?: string;
      from?: string;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    }
  | {
      type: "slack";
      url: string;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    }
  | {
      type: "discord";
      url: string;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    }
  | {
      type: "ntfy";
      topic: string;
      url?: string;
      token?: string;
      priority?: number;
      name?: string;
      digest_minutes?: number | null;
      schedule?: {
        at: string | string[];
        days?: (string | string[]) | null;
        time_zone?: string;
      } | null;
      quiet?: {
        from: string;
        until: string;
        time_zone?: string;
      } | null;
      template?: string | null;
      max_per_minute?: number | null;
      notices?: boolean;
      test?: boolean;
    };

export interface Paths {
  "/api/v1/sources": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            url?: string;
            discover?: boolean;
            title?: string | null;
            tags?: string[];
            kind?: ("video" | "article" | "post" | "stream") | null;
            retention_days?: number | null;
            interval_seconds?: number | null;
            identity?: ("id" | "link" | "title_and_date") | null;
            encoding?: string | null;
            mapping?: {
              title?: string;
              summary?: string;
              url?: string;
              author?: string;
              thumbnail_url?: string;
              id?: string;
              published_at?: string;
            } | null;
            reader?:
              | (
                  | {
                      type: "page";
                      items?: string;
                      declared?: boolean;
                      title?: string;
                      url?: string;
                      summary?: string;
                      author?: string;
                      published_at?: string;
                      thumbnail_url?: string;
                    }
                  | {
                      type: "json";
                      items?: string;
                    }
                )
              | null;
            full_text?: boolean;
            article_selector?: string | null;
            exclude_selector?: string | null;
            state?: "active" | "paused";
            basic_auth?: {
              username: string;
              password: string;
            } | null;
            headers?: {
              [k: string]: string;
            } | null;
            type?: "feed" | "external";
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Source;
          };
        };
        201: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          type?: "feed" | "external";
          state?: "active" | "paused";
          health?:
            | ("pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone")
            | ("pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone")[];
          tag?: string;
          q?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Source[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    patch: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": {
            url?: string;
            discover?: boolean;
            title?: string | null;
            tags?: string[];
            kind?: ("video" | "article" | "post" | "stream") | null;
            retention_days?: number | null;
            interval_seconds?: number | null;
            identity?: ("id" | "link" | "title_and_date") | null;
            encoding?: string | null;
            mapping?: {
              title?: string;
              summary?: string;
              url?: string;
              author?: string;
              thumbnail_url?: string;
              id?: string;
              published_at?: string;
            } | null;
            reader?:
              | (
                  | {
                      type: "page";
                      items?: string;
                      declared?: boolean;
                      title?: string;
                      url?: string;
                      summary?: string;
                      author?: string;
                      published_at?: string;
                      thumbnail_url?: string;
                    }
                  | {
                      type: "json";
                      items?: string;
                    }
                )
              | null;
            full_text?: boolean;
            article_selector?: string | null;
            exclude_selector?: string | null;
            state?: "active" | "paused";
            basic_auth?: {
              username: string;
              password: string;
            } | null;
            headers?: {
              [k: string]: string;
            } | null;
            expected?: {
              [k: string]: unknown;
            };
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        204: {};
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/fetches": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Fetch[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/refresh": {
    post: {
      parameters: {};
      responses: {
        202: {
          content: {
            "application/json": {
              count: number;
              waiting: number;
              waiting_until: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/refresh": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        202: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/pause": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/resume": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Source;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/overview/conditions": {
    get: {
      parameters: {
        query?: {
          tag?: string;
          q?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              [k: string]: number;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/overview/sources": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          sort?: "name" | "condition" | "items" | "gap" | "newest" | "drift" | "checked";
          direction?: "ascending" | "descending";
          condition?:
            "pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone" | "paused" | "external";
          tag?: string;
          q?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: SourceSummary[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/edit": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            where: SourceSelectionInput;
            dry_run?: boolean;
            set?: {
              title?: string | null;
              tags?: string[];
              kind?: ("video" | "article" | "post" | "stream") | null;
              retention_days?: number | null;
              interval_seconds?: number | null;
              identity?: ("id" | "link" | "title_and_date") | null;
              encoding?: string | null;
              mapping?: {
                title?: string;
                summary?: string;
                url?: string;
                author?: string;
                thumbnail_url?: string;
                id?: string;
                published_at?: string;
              } | null;
              reader?:
                | (
                    | {
                        type: "page";
                        items?: string;
                        declared?: boolean;
                        title?: string;
                        url?: string;
                        summary?: string;
                        author?: string;
                        published_at?: string;
                        thumbnail_url?: string;
                      }
                    | {
                        type: "json";
                        items?: string;
                      }
                  )
                | null;
              full_text?: boolean;
              article_selector?: string | null;
              exclude_selector?: string | null;
              state?: "active" | "paused";
              basic_auth?: {
                username: string;
                password: string;
              } | null;
              headers?: {
                [k: string]: string;
              } | null;
            };
            add_tags?: string[];
            remove_tags?: string[];
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ChosenSources;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/remove": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            where: SourceSelectionInput;
            dry_run?: boolean;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ChosenSources;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/tags": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "application/json": {
              data: Tag[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/tags/rename": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            from: string;
            to: string;
            merge?: boolean;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Tag;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/imports": {
    post: {
      parameters: {};
      responses: {
        201: {
          content: {
            "application/json": Import;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Import[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/imports/{id}/confirm": {
    post: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          state?: "active" | "paused";
        };
      };
      responses: {
        202: {
          content: {
            "application/json": Import;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/imports/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Import;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/imports/{id}/items": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          limit?: number;
          cursor?: string;
          status?: "new" | "existing" | "duplicate" | "invalid" | "imported" | "failed";
          noted?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: ImportItem[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/export": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "text/x-opml": string;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/preview": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            reader?:
              | (
                  | {
                      type: "page";
                      items?: string;
                      declared?: boolean;
                      title?: string;
                      url?: string;
                      summary?: string;
                      author?: string;
                      published_at?: string;
                      thumbnail_url?: string;
                    }
                  | {
                      type: "json";
                      items?: string;
                    }
                )
              | null;
            mapping?: {
              title?: string;
              summary?: string;
              url?: string;
              author?: string;
              thumbnail_url?: string;
              id?: string;
              published_at?: string;
            } | null;
            basic_auth?: {
              username: string;
              password: string;
            } | null;
            headers?: {
              [k: string]: string;
            } | null;
            url: string;
            source_id?: number;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              choices: SourceChoice[];
              notes: string[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/backfill": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": {
            limit?: number;
            since?: string;
            retry?: boolean;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Backfill;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/article-replay": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": {
            apply?: boolean;
            after?: number;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ArticleReplay;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/pages": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": SourcePages;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/article-preview": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": {
            article_selector?: string | null;
            exclude_selector?: string | null;
            url?: string;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ArticlePreview;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/erase": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Erasure;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}/erase": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Erasure;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              id: number;
              source_id: number;
              external_id: string;
              title: string | null;
              url: string | null;
              author: string | null;
              summary: string | null;
              thumbnail_url: string | null;
              thumbnail_alt: string | null;
              published_at: string | null;
              kind: "video" | "article" | "post" | "stream";
              fetched_at: string;
              revision: number;
              source_title: string | null;
              story_id: number | null;
              copy_of: number | null;
              page?: {
                title: string | null;
                summary: string | null;
              };
              text: string | null;
              article: Article | null;
              page_fault: PageFault | null;
              authors: string[];
              article_url: string | null;
              categories: string[];
              enclosures: {
                url: string;
                media_type: string | null;
                bytes: number | null;
              }[];
              language: string | null;
              structured: {
                [k: string]: unknown;
              };
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}/revisions": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Revision[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}/revisions/{revision}/snapshot": {
    get: {
      parameters: {
        path: {
          id: number;
          revision: number;
        };
      };
      responses: {
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}/trace": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          revision?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Trace;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          q?: string;
          word_forms?: string;
          source_id?: number[];
          tag?: string[];
          kind?: ("video" | "article" | "post" | "stream")[];
          since?: string;
          until?: string;
          order?: "published" | "arrived";
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: FoundItem[];
              next_cursor: string | null;
              warnings?: string[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/trends": {
    get: {
      parameters: {
        query?: {
          word_forms?: string;
          source_id?: number[];
          tag?: string[];
          kind?: ("video" | "article" | "post" | "stream")[];
          until?: string;
          q?: string[];
          by?: "day" | "week";
          time_zone?: string;
          since?: string;
          exact?: string;
          sources?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Trend;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/trends/rising": {
    get: {
      parameters: {
        query?: {
          source_id?: number[];
          tag?: string[];
          limit?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: RisingTerm[];
              warnings?: string[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/stories": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          order?: "newest" | "largest";
          since?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: StorySummary[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/stories/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Story;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/items/{id}/explanation": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          rule_id?: number;
          revision?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              item_id: number;
              title: string | null;
              outcome:
                | "alerted"
                | "duplicate"
                | "renamed"
                | "old"
                | "copy"
                | "story"
                | "not_recorded"
                | "backlog"
                | "replay"
                | "rule_is_newer"
                | "no_news"
                | "paused"
                | "out_of_scope"
                | "excluded"
                | "no_match";
              reason: string;
              rules: {
                rule_id: number;
                name: string;
                is_removed: boolean;
                revision: number;
                outcome:
                  | "alerted"
                  | "duplicate"
                  | "renamed"
                  | "old"
                  | "copy"
                  | "story"
                  | "not_recorded"
                  | "backlog"
                  | "replay"
                  | "rule_is_newer"
                  | "no_news"
                  | "paused"
                  | "out_of_scope"
                  | "excluded"
                  | "no_match";
                reason: string;
                words: string[];
              }[];
              revisions: {
                revision: number;
                outcome:
                  | "alerted"
                  | "duplicate"
                  | "renamed"
                  | "old"
                  | "copy"
                  | "story"
                  | "not_recorded"
                  | "backlog"
                  | "replay"
                  | "rule_is_newer"
                  | "no_news"
                  | "paused"
                  | "out_of_scope"
                  | "excluded"
                  | "no_match";
                reason: string;
              }[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          name?: string;
          is_active?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Rule[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            name: string;
            query?: string | null;
            include_keywords?: string[];
            exclude_keywords?: string[];
            match_all?: boolean;
            word_forms?: boolean;
            source_ids?: number[];
            tags?: string[];
            kinds?: ("video" | "article" | "post" | "stream")[];
            channel_ids?: (number | string)[];
            once_per?: "link" | "article" | "story";
            alert_on_edits?: boolean;
            mentions?: string[];
            breaks_quiet?: boolean;
            is_active?: boolean;
          };
        };
      };
      responses: {
        201: {
          content: {
            "application/json": Rule;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules/activity": {
    get: {
      parameters: {
        query?: {
          days?: number;
          time_zone?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: {
                rule_id: number;
                day: string;
                count: number;
              }[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Rule;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    patch: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": {
            name?: string;
            query?: string | null;
            include_keywords?: string[];
            exclude_keywords?: string[];
            match_all?: boolean;
            word_forms?: boolean;
            source_ids?: number[];
            tags?: string[];
            kinds?: ("video" | "article" | "post" | "stream")[];
            channel_ids?: (number | string)[];
            once_per?: "link" | "article" | "story";
            alert_on_edits?: boolean;
            mentions?: string[];
            breaks_quiet?: boolean;
            is_active?: boolean;
            expected?: {
              [k: string]: unknown;
            };
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Rule;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Rule;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules/test": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            name?: string;
            query?: string | null;
            include_keywords?: string[];
            exclude_keywords?: string[];
            match_all?: boolean;
            word_forms?: boolean;
            source_ids?: number[];
            tags?: string[];
            kinds?: ("video" | "article" | "post" | "stream")[];
            channel_ids?: (number | string)[];
            once_per?: "link" | "article" | "story";
            alert_on_edits?: boolean;
            mentions?: string[];
            breaks_quiet?: boolean;
            is_active?: boolean;
            rule_id?: number;
            limit?: number;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: FoundItem[];
              alerts: number;
              duplicates: number;
              complete: boolean;
              matches_per_day: number;
              hints: {
                kind: "case" | "word_forms";
                message: string;
              }[];
              teasers: {
                source_ids: number[];
                message: string;
              } | null;
              warnings: string[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules/{id}/feed": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": RuleFeed;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": RuleFeed;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": RuleFeed;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/alerts": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          held?: string;
          rule_id?: number;
          source_id?: number;
          item_id?: number;
          under?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Alert[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/alerts/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Alert;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/alerts/{id}/release": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Alert;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Channel[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": NewChannelInput;
        };
      };
      responses: {
        201: {
          content: {
            "application/json": SavedChannel;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ChannelInFull;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    patch: {
      parameters: {
        path: {
          id: number;
        };
      };
      requestBody: {
        content: {
          "application/json": ChannelChangesInput;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": SavedChannel;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Channel;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels/{id}/test": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ChannelTest;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels/{id}/resend": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Resent;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels/preview": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            channel_id?: number;
            type?: "webhook" | "telegram" | "email" | "slack" | "discord" | "ntfy";
            template?: string;
            limit?: number;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": TemplatePreview;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channels/{id}/collapse": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Collapse;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/channel-types": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "application/json": {
              data: ChannelType[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/deliveries": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          alert_id?: number;
          channel_id?: number;
          status?: "pending" | "retrying" | "sent" | "failed" | "disabled" | "skipped" | "collapsed";
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Delivery[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/deliveries/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": DeliveryWithLog;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/deliveries/{id}/resend": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        202: {
          content: {
            "application/json": Delivery;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/notices": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          source_id?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Notice[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/dead-letters": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
          stage?: "fetcher" | "normalizer" | "sink" | "extractor" | "filer" | "grouper" | "matcher" | "notifier";
          source_id?: number;
          channel_id?: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: DeadLetter[];
              next_cursor: string | null;
              total: number;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/dead-letters/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": DeadLetterWithPayload;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": DeadLetter;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/dead-letters/{id}/retry": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        202: {
          content: {
            "application/json": DeadLetter;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/dead-letters/retry": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            ids: number[];
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              retried: number;
              refused: {
                id: number;
                reason: string;
              }[];
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/dead-letters/drop": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            ids: number[];
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              dropped: number;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/replays": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            source_ids?: number[];
            since?: string;
            until?: string;
            apply?: boolean;
            prune?: boolean;
            every_tenant?: boolean;
          };
        };
      };
      responses: {
        201: {
          content: {
            "application/json": Replay;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: Replay[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/replays/{id}/apply": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        201: {
          content: {
            "application/json": Replay;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/replays/{id}": {
    get: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Replay;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/replays/{id}/differences": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: ReplayDifference[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/replays/{id}/cancel": {
    post: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Replay;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/status": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "application/json": Status;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/overview": {
    get: {
      parameters: {
        query?: {
          range?: "hour" | "day" | "week" | "month";
          time_zone?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Overview;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/events": {
    get: {
      parameters: {
        query?: {
          source_id?: number[];
          tag?: string[];
          after?: string;
          details?: string;
        };
      };
      responses: {
        200: {
          content: {
            "text/event-stream": ChangeEvent;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/sources/{id}/snapshot": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          at?: string;
          atAction?: number;
          window?: number;
          full_text?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Snapshot;
          };
        };
        304: {};
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/tags/{tag}/snapshot": {
    get: {
      parameters: {
        path: {
          tag: string;
        };
        query?: {
          at?: string;
          atAction?: number;
          window?: number;
          full_text?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Snapshot;
          };
        };
        304: {};
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/rules/{id}/snapshot": {
    get: {
      parameters: {
        path: {
          id: number;
        };
        query?: {
          at?: string;
          atAction?: number;
          window?: number;
          full_text?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Snapshot;
          };
        };
        304: {};
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/config": {
    get: {
      parameters: {
        query?: {
          format?: "yaml" | "json";
        };
      };
      responses: {
        200: {
          content: {
            "application/yaml": string;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/config/schema": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "application/json": {
              [k: string]: unknown;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/config/apply": {
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            file: string;
            variables?: {
              [k: string]: string;
            };
            dry_run?: boolean;
            prune?: boolean;
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": AppliedConfig;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/me": {
    get: {
      parameters: {};
      responses: {
        200: {
          content: {
            "application/json": {
              tenant: string;
              role: "read" | "write" | "operator";
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/keys": {
    get: {
      parameters: {
        query?: {
          limit?: number;
          cursor?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": {
              data: ApiKey[];
              next_cursor: string | null;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    post: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            tenant?: string;
            role?: "read" | "write" | "operator";
            label?: string;
          };
        };
      };
      responses: {
        201: {
          content: {
            "application/json": {
              id: number;
              tenant: string;
              role: "read" | "write" | "operator";
              label: string | null;
              prefix: string;
              created_at: string;
              last_used_at: string | null;
              revoked_at: string | null;
              key: string;
            };
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/keys/{id}": {
    delete: {
      parameters: {
        path: {
          id: number;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": ApiKey;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
  "/api/v1/quotas": {
    get: {
      parameters: {
        query?: {
          tenant?: string;
          all?: string;
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Quotas;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
    patch: {
      parameters: {};
      requestBody: {
        content: {
          "application/json": {
            tenant?: string;
            limits: {
              [k: string]: number | null;
            };
            expected?: {
              [k: string]: unknown;
            };
          };
        };
      };
      responses: {
        200: {
          content: {
            "application/json": Quotas;
          };
        };
        default: {
          content: {
            "application/problem+json": Problem;
          };
        };
      };
    };
  };
}
export interface Source {
  id: number;
  type: "feed" | "external";
  url: string | null;
  title: string | null;
  site_url: string | null;
  format: string | null;
  tags: string[];
  kind: ("video" | "article" | "post" | "stream") | null;
  identity: ("id" | "link" | "title_and_date") | null;
  encoding: string | null;
  mapping: {
    title?: string;
    summary?: string;
    url?: string;
    author?: string;
    thumbnail_url?: string;
    id?: string;
    published_at?: string;
  } | null;
  reader:
    | (
        | {
            type: "page";
            items?: string;
            declared?: boolean;
            title?: string;
            url?: string;
            summary?: string;
            author?: string;
            published_at?: string;
            thumbnail_url?: string;
          }
        | {
            type: "json";
            items?: string;
          }
      )
    | null;
  full_text: boolean;
  article_selector: string | null;
  exclude_selector: string | null;
  has_teasers: boolean;
  state: "active" | "paused";
  health: ("pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone") | null;
  last_error: string | null;
  warnings: string[];
  error_count: number;
  interval_seconds: number | null;
  poll_interval_seconds: number | null;
  retention_days: number | null;
  last_checked_at: string | null;
  next_check_at: string | null;
  waiting_until: string | null;
  avg_response_ms: number | null;
  avg_items_per_day: number | null;
  newest_item_at: string | null;
  item_count: number;
  has_basic_auth: boolean;
  header_names: string[];
  push: {
    hub: string;
    active: boolean;
    expires_at: string | null;
    last_push_at: string | null;
    error: string | null;
  } | null;
  created_at: string;
}
export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  [k: string]: unknown;
}
export interface Fetch {
  number: number;
  fetched_at: string;
  outcome: "changed" | "unchanged" | "not_modified" | "failed";
  status: number | null;
  response_ms: number;
  bytes: number;
  error: string | null;
}
export interface SourceSummary {
  id: number;
  title: string | null;
  url: string | null;
  tags: string[];
  condition: "pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone" | "paused" | "external";
  error: string | null;
  item_count: number;
  gap_seconds: number | null;
  newest_item_at: string | null;
  drift: number | null;
  last_checked_at: string | null;
}
export interface SourceSelectionInput {
  ids?: number[];
  tag?: string;
  q?: string;
  health?:
    | ("pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone")
    | ("pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone")[];
  condition?: "pending" | "ok" | "waiting" | "failing" | "no_feed" | "gap" | "stale" | "gone" | "paused" | "external";
  state?: "active" | "paused";
  type?: "feed" | "external";
  all?: true;
}
export interface ChosenSources {
  count: number;
  ids: number[];
}
export interface Tag {
  name: string;
  sources: number;
  rules: number;
}
export interface Import {
  id: number;
  status: "uploaded" | "parsing" | "preview_ready" | "importing" | "completed" | "failed_validation" | "failed";
  total_items: number;
  new_items: number;
  existing_items: number;
  duplicate_items: number;
  invalid_items: number;
  imported_items: number;
  failed_items: number;
  noted_items: number;
  error: string | null;
  created_at: string;
  completed_at: string | null;
}
export interface ImportItem {
  position: number;
  status: "new" | "existing" | "duplicate" | "invalid" | "imported" | "failed";
  url: string;
  title: string | null;
  tags: string[];
  source_id: number | null;
  error: string | null;
  note: string | null;
}
export interface SourceChoice {
  url: string;
  reader:
    | (
        | {
            type: "page";
            items?: string;
            declared?: boolean;
            title?: string;
            url?: string;
            summary?: string;
            author?: string;
            published_at?: string;
            thumbnail_url?: string;
          }
        | {
            type: "json";
            items?: string;
          }
      )
    | null;
  mapping: {
    title?: string;
    summary?: string;
    url?: string;
    author?: string;
    thumbnail_url?: string;
    id?: string;
    published_at?: string;
  } | null;
  format: string;
  title: string | null;
  item_count: number;
  items: {
    external_id: string;
    title: string | null;
    url: string | null;
    author: string | null;
    summary: string | null;
    thumbnail_url: string | null;
    published_at: string | null;
  }[];
}
export interface Backfill {
  queued: number;
  done_by: string | null;
}
export interface ArticleReplay {
  pages: number;
  aged_out: number;
  differences: {
    item_id: number;
    url: string;
    fields: FieldChange[];
  }[];
  next: number | null;
}
export interface FieldChange {
  field: string;
  before: string | null;
  after: string | null;
}
export interface SourcePages {
  read: number;
  waiting: number;
  untried: number;
  faults: {
    reason: string;
    message: string;
    count: number;
    item_id: number;
  }[];
}
export interface ArticlePreview {
  text: string | null;
  title: string | null;
  author: string | null;
  published_at: string | null;
  language: string | null;
  canonical_url: string | null;
  url: string;
  reason: string | null;
  message: string | null;
}
export interface Erasure {
  source_id: number;
  items: number;
  topics: {
    topic: string;
    gone_by: string | null;
  }[];
}
export interface Article {
  text: string;
  title: string | null;
  author: string | null;
  published_at: string | null;
  language: string | null;
  canonical_url: string | null;
  url: string;
}
export interface PageFault {
  reason: string;
  message: string;
}
export interface Revision {
  revision: number;
  seq: number;
  change: "created" | "revised" | "withdrawn";
  origin: "live" | "backlog" | "replay";
  replay_id: number | null;
  observed_at: string;
  committed_at: string;
  snapshot: {
    partition: number;
    offset: number;
  } | null;
  item: {
    source_id: number;
    external_id: string;
    title: string | null;
    url: string | null;
    author: string | null;
    summary: string | null;
    thumbnail_url: string | null;
    published_at: string | null;
    kind: "video" | "article" | "post" | "stream";
  } | null;
  fields: FieldChange[];
}
export interface Trace {
  id: number;
  source_id: number;
  external_id: string;
  title: string | null;
  revisions: number;
  steps: TraceStep[];
}
export interface TraceStep {
  revision: number;
  step:
    | "polled"
    | "written"
    | "stored"
    | "matched"
    | "held"
    | "released"
    | "no_alert"
    | "queued"
    | "attempted"
    | "sent"
    | "waiting"
    | "failed"
    | "skipped";
  stage:
    ("fetcher" | "normalizer" | "sink" | "relay" | "extractor" | "filer" | "grouper" | "matcher" | "notifier") | null;
  at: string | null;
  elapsed_ms: number | null;
  detail: string;
  alert_id: number | null;
  delivery_id: number | null;
}
export interface FoundItem {
  id: number;
  source_id: number;
  external_id: string;
  title: string | null;
  url: string | null;
  author: string | null;
  summary: string | null;
  thumbnail_url: string | null;
  thumbnail_alt: string | null;
  published_at: string | null;
  kind: "video" | "article" | "post" | "stream";
  fetched_at: string;
  revision: number;
  source_title: string | null;
  story_id: number | null;
  copy_of: number | null;
  page?: {
    title: string | null;
    summary: string | null;
  };
  highlight?: {
    words: string[];
    title: {
      text: string;
      marked: boolean;
    }[];
    excerpt: {
      text: string;
      marked: boolean;
    }[];
  };
}
export interface Trend {
  by: "day" | "week";
  time_zone: string;
  undated: number;
  series: {
    query: string;
    exact: boolean;
    margin: number;
    count: number;
    items: number;
    share: number;
    periods: {
      date: string;
      since: string;
      until: string;
      count: number;
      items: number;
      share: number;
    }[];
    source_count: number;
    sources: {
      source_id: number;
      source_title: string | null;
      count: number;
      items: number;
      share: number;
    }[];
  }[];
  warnings?: string[];
}
export interface RisingTerm {
  term: string;
  query: string;
  sources: number;
  usual: number;
  related: string[];
}
export interface StorySummary {
  id: number;
  title: string | null;
  first_item_id: number;
  source_id: number;
  source_title: string | null;
  item_count: number;
  source_count: number;
  copy_count: number;
  first_at: string;
  last_at: string;
}
export interface Story {
  id: number;
  title: string | null;
  first_item_id: number;
  source_id: number;
  source_title: string | null;
  item_count: number;
  source_count: number;
  copy_count: number;
  first_at: string;
  last_at: string;
  items: {
    id: number;
    source_id: number;
    external_id: string;
    title: string | null;
    url: string | null;
    author: string | null;
    summary: string | null;
    thumbnail_url: string | null;
    thumbnail_alt: string | null;
    published_at: string | null;
    kind: "video" | "article" | "post" | "stream";
    fetched_at: string;
    revision: number;
    source_title: string | null;
    story_id: number | null;
    copy_of: number | null;
    page?: {
      title: string | null;
      summary: string | null;
    };
    reported_at: string;
  }[];
  next_cursor: string | null;
}
export interface Rule {
  id: number;
  name: string;
  query: string | null;
  include_keywords: string[];
  exclude_keywords: string[];
  match_all: boolean;
  word_forms: boolean;
  source_ids: number[];
  tags: string[];
  kinds: ("video" | "article" | "post" | "stream")[];
  channel_ids: number[];
  once_per: "link" | "article" | "story";
  alert_on_edits: boolean;
  mentions: string[];
  breaks_quiet: boolean;
  is_active: boolean;
  has_sources: boolean;
  warnings: string[];
  created_at: string;
  updated_at: string;
}
export interface RuleFeed {
  url: string | null;
  json_url: string | null;
}
export interface Alert {
  id: number;
  item_id: number;
  source_id: number;
  item: FoundItem1;
  matches: {
    rule_id: number;
    name: string;
    words: string[];
    sentence: string | null;
  }[];
  is_edit: boolean;
  held_reason: ("duplicate" | "renamed" | "old" | "copy" | "story") | null;
  same_as_item_id: number | null;
  withheld: {
    rule_id: number;
    name: string;
    reason: "copy" | "story";
    same_as_item_id: number;
  }[];
  also_in_sources: number;
  also_in: {
    alert_id: number;
    item_id: number;
    source_id: number;
    source_title: string | null;
    title: string | null;
    url: string | null;
    is_held: boolean;
  }[];
  delivery_status: ("pending" | "retrying" | "sent" | "failed" | "disabled" | "skipped" | "collapsed") | null;
  created_at: string;
  released_at: string | null;
}
export interface FoundItem1 {
  id: number;
  source_id: number;
  external_id: string;
  title: string | null;
  url: string | null;
  author: string | null;
  summary: string | null;
  thumbnail_url: string | null;
  thumbnail_alt: string | null;
  published_at: string | null;
  kind: "video" | "article" | "post" | "stream";
  fetched_at: string;
  revision: number;
  source_title: string | null;
  story_id: number | null;
  copy_of: number | null;
  page?: {
    title: string | null;
    summary: string | null;
  };
  highlight?: {
    words: string[];
    title: {
      text: string;
      marked: boolean;
    }[];
    excerpt: {
      text: string;
      marked: boolean;
    }[];
  };
}
export interface Channel {
  id: number;
  name: string;
  type: "webhook" | "telegram" | "email" | "slack" | "discord" | "ntfy";
  destination: string;
  digest_minutes: number | null;
  schedule: {
    at: string | string[];
    days: ("mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun")[];
    time_zone: string;
  } | null;
  quiet: {
    from: string;
    until: string;
    time_zone: string;
  } | null;
  template: string | null;
  max_per_minute: number | null;
  notices: boolean;
  status: "active" | "paused" | "disabled";
  queued: number;
  is_behind: boolean;
  last_error: string | null;
  failing_since: string | null;
  last_sent_at: string | null;
  created_at: string;
}
export interface SavedChannel {
  id: number;
  name: string;
  type: "webhook" | "telegram" | "email" | "slack" | "discord" | "ntfy";
  destination: string;
  digest_minutes: number | null;
  schedule: {
    at: string | string[];
    days: ("mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun")[];
    time_zone: string;
  } | null;
  quiet: {
    from: string;
    until: string;
    time_zone: string;
  } | null;
  template: string | null;
  max_per_minute: number | null;
  notices: boolean;
  status: "active" | "paused" | "disabled";
  queued: number;
  is_behind: boolean;
  last_error: string | null;
  failing_since: string | null;
  last_sent_at: string | null;
  created_at: string;
  secret?: string;
}
export interface ChannelInFull {
  id: number;
  name: string;
  type: "webhook" | "telegram" | "email" | "slack" | "discord" | "ntfy";
  destination: string;
  digest_minutes: number | null;
  schedule: {
    at: string | string[];
    days: ("mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun")[];
    time_zone: string;
  } | null;
  quiet: {
    from: string;
    until: string;
    time_zone: string;
  } | null;
  template: string | null;
  max_per_minute: number | null;
  notices: boolean;
  status: "active" | "paused" | "disabled";
  queued: number;
  is_behind: boolean;
  last_error: string | null;
  failing_since: string | null;
  last_sent_at: string | null;
  created_at: string;
  undelivered: number;
}
export interface ChannelChangesInput {
  name?: string;
  digest_minutes?: number | null;
  schedule?: {
    at: string | string[];
    days?: (string | string[]) | null;
    time_zone?: string;
  } | null;
  quiet?: {
    from: string;
    until: string;
    time_zone?: string;
  } | null;
  template?: string | null;
  max_per_minute?: number | null;
  notices?: boolean;
  test?: boolean;
  status?: "active" | "paused";
  url?: string | null;
  secret?: string | null;
  token?: string | null;
  chat_id?: (string | number) | null;
  thread_id?: number | null;
  to?: (string | string[]) | null;
  from?: string | null;
  topic?: string | null;
  priority?: number | null;
  expected?: {
    [k: string]: unknown;
  };
}
export interface ChannelTest {
  result: "sent" | "failed" | "unreachable" | "throttled" | "rejected" | "gone";
  status_code: number | null;
  error: string | null;
}
export interface Resent {
  resent: number;
  queued: number;
}
export interface TemplatePreview {
  is_sample: boolean;
  messages: {
    alert_id: number | null;
    subject: string;
    output: string | null;
    error: string | null;
  }[];
}
export interface Collapse {
  listed: number;
  collapsed: number;
}
export interface ChannelType {
  type: "webhook" | "telegram" | "email" | "slack" | "discord" | "ntfy";
  label: string;
  markup: string;
  fields: {
    name: string;
    label: string;
    help: string;
    required: boolean;
    is_number: boolean;
    removal: string | null;
  }[];
}
export interface Delivery {
  id: number;
  alert_id: number | null;
  notice_id: number | null;
  channel_id: number;
  channel_name: string;
  subject: string | null;
  status: "pending" | "retrying" | "sent" | "failed" | "disabled" | "skipped" | "collapsed";
  attempts: number;
  last_error: string | null;
  next_attempt_at: string | null;
  sent_at: string | null;
  created_at: string;
}
export interface DeliveryWithLog {
  id: number;
  alert_id: number | null;
  notice_id: number | null;
  channel_id: number;
  channel_name: string;
  subject: string | null;
  status: "pending" | "retrying" | "sent" | "failed" | "disabled" | "skipped" | "collapsed";
  attempts: number;
  last_error: string | null;
  next_attempt_at: string | null;
  sent_at: string | null;
  created_at: string;
  log: DeliveryAttempt[];
}
export interface DeliveryAttempt {
  number: number;
  started_at: string;
  duration_ms: number;
  result: "sent" | "failed" | "unreachable" | "throttled" | "rejected" | "gone";
  status_code: number | null;
  error: string | null;
}
export interface Notice {
  id: number;
  kind: string;
  source_id: number | null;
  source_title: string | null;
  message: string;
  created_at: string;
}
export interface DeadLetter {
  id: number;
  stage: "fetcher" | "normalizer" | "sink" | "extractor" | "filer" | "grouper" | "matcher" | "notifier";
  source_id: number | null;
  source_title: string | null;
  channel_id: number | null;
  channel_name: string | null;
  delivery_id: number | null;
  topic:
    ("snapshots" | "items" | "changes" | "sources" | "alerts" | "erasures" | "pages" | "articles" | "stories") | null;
  partition: number | null;
  offset: number | null;
  key: string | null;
  error: string;
  attempts: number;
  count: number;
  is_fault: boolean;
  failed_at: string;
}
export interface DeadLetterWithPayload {
  id: number;
  stage: "fetcher" | "normalizer" | "sink" | "extractor" | "filer" | "grouper" | "matcher" | "notifier";
  source_id: number | null;
  source_title: string | null;
  channel_id: number | null;
  channel_name: string | null;
  delivery_id: number | null;
  topic:
    ("snapshots" | "items" | "changes" | "sources" | "alerts" | "erasures" | "pages" | "articles" | "stories") | null;
  partition: number | null;
  offset: number | null;
  key: string | null;
  error: string;
  attempts: number;
  count: number;
  is_fault: boolean;
  failed_at: string;
  payload: string | null;
  payload_encoding: "utf8" | "base64";
  decoded: {
    [k: string]: unknown;
  };
}
export interface Replay {
  id: number;
  state: "queued" | "reading" | "applying" | "done" | "failed" | "cancelled";
  source_ids: number[] | null;
  since: string | null;
  until: string | null;
  apply: boolean;
  prune: boolean;
  every_tenant: boolean;
  preview_id: number | null;
  applied_as: number | null;
  can_apply: boolean;
  progress: number;
  seconds_left: number | null;
  aged_out_before: string | null;
  snapshots: number;
  unreadable: number;
  counts: {
    unchanged: number;
    added: number;
    changed: number;
    withdrawn: number;
    orphaned: number;
    deferred: number;
    ambiguous: number;
    not_previewed?: number;
  } | null;
  fields: {
    [k: string]: number;
  } | null;
  error: string | null;
  created_at: string;
  finished_at: string | null;
}
export interface ReplayDifference {
  action: "add" | "change" | "withdraw";
  source_id: number;
  external_id: string;
  item_id: number | null;
  fields: FieldChange[];
}
export interface Status {
  healthy: boolean;
  version: string;
  checked_at: string;
  findings: {
    severity: "error" | "warning";
    code:
      | "kafka_unavailable"
      | "stage_stopped"
      | "stage_stuck"
      | "stage_behind"
      | "records_lost"
      | "refill_needed"
      | "retention_near"
      | "partitions_added"
      | "disk_low"
      | "dead_letters"
      | "channels_behind"
      | "network_down";
    message: string;
  }[];
  stages: StageStatus[];
  sources: SourceCounts;
  dead_letters: {
    kept: number;
    dropped: number;
  };
  disk: {
    database_bytes: number;
    topics: {
      name: string;
      bytes: number;
    }[];
    kafka_volume: {
      total_bytes: number;
      free_bytes: number;
    } | null;
  };
  kafka_brokers: string;
  database_url: string;
  schema_registry_url: string;
}
export interface StageStatus {
  name: "fetcher" | "normalizer" | "sink" | "relay" | "extractor" | "filer" | "grouper" | "matcher" | "notifier";
  unit: string;
  copies: number | null;
  lag_records: number | null;
  lag_seconds: number | null;
  per_minute: number | null;
  errors_last_hour: number;
  dead_letters: number;
}
export interface SourceCounts {
  total: number;
  ok: number;
  pending: number;
  waiting: number;
  failing: number;
  no_feed: number;
  gap: number;
  stale: number;
  gone: number;
  paused: number;
  external: number;
}
export interface Overview {
  tenant: string;
  counts: {
    sources: SourceCounts;
    items: number;
    rules: number;
    channels: number;
    pending_deliveries: number;
    dead_letters: number;
  };
  attention: Attention[];
  activity: {
    step_seconds: number;
    items: number;
    alerts: number;
    buckets: {
      at: string;
      items: number;
      alerts: number;
    }[];
  };
}
export interface Attention {
  kind:
    | "network_down"
    | "site_crowded"
    | "channel_disabled"
    | "channel_failing"
    | "channel_behind"
    | "no_channel"
    | "dead_letters"
    | "source_gone"
    | "source_failing"
    | "source_no_feed"
    | "source_gap"
    | "source_stale"
    | "source_waiting";
  count: number;
  message: string;
  examples: {
    id: number;
    name: string;
    detail: string | null;
  }[];
}
export interface ChangeEvent {
  seq: number;
  change: "created" | "revised" | "withdrawn";
  origin: "live" | "backlog" | "replay";
  item_id: number;
  source_id: number;
  source_title: string | null;
  external_id: string;
  revision: number;
  fetched_at: string;
  committed_at: string;
  item: {
    source_id: number;
    external_id: string;
    title: string | null;
    url: string | null;
    author: string | null;
    summary: string | null;
    thumbnail_url: string | null;
    published_at: string | null;
    kind: "video" | "article" | "post" | "stream";
  } | null;
  details?: {
    [k: string]: unknown;
  };
}
export interface Snapshot {
  fixtureId: string;
  feedKey: string;
  snapshotAt: string;
  window: number | null;
  items: {
    id: string;
    revision: number;
    definitionVersion: unknown;
    effectiveAt: string;
    asOf: string;
    publishedAt: string;
    content: {
      [k: string]: unknown;
    };
    entities: {
      id: string;
      kind: string;
      displayName: string;
      [k: string]: unknown;
    }[];
    assets: {
      id: string;
      kind: string;
      href: string;
      mediaType: string | null;
      altText: string | null;
      [k: string]: unknown;
    }[];
    [k: string]: unknown;
  }[];
}
export interface AppliedConfig {
  changes: {
    section: "sources" | "channels" | "rules";
    action: "add" | "change" | "remove";
    name: string;
    fields: {
      field: string;
      before: string | null;
      after: string | null;
    }[];
    secret?: string;
  }[];
  unchanged: number;
  unlisted: number;
  warnings: string[];
}
export interface ApiKey {
  id: number;
  tenant: string;
  role: "read" | "write" | "operator";
  label: string | null;
  prefix: string;
  created_at: string;
  last_used_at: string | null;
  revoked_at: string | null;
}
export interface Quotas {
  tenant: string | null;
  data: {
    name: "sources" | "rules" | "rule_size" | "channels" | "streams" | "requests";
    limit: number;
    used: number | null;
    set_for: ("tenant" | "all") | null;
  }[];
}
