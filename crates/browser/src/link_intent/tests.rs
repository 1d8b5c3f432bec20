use super::*;

fn at(path: &str) -> Url {
    Url::parse("https://app.test/").unwrap().join(path).unwrap()
}

fn misjudged(paths: &str, is_command: bool) -> Vec<&str> {
    paths.split_whitespace().filter(|path| url_is_command(&at(path), &at("/")) != is_command).collect()
}

#[test]
fn urls_that_command() {
    let paths = "/deleteUser?id=3 /delete_user/3 /delete-user /deleteuser /DELETEUSER /userdelete.php /user_delete
        /users/3/ban /ban/alice /banuser?u=3 /posts/3/approve /orders/9/refund /publish/4 /admin/reset-database /resetdb
        /%64elete/3 /l%C3%B6schen/3 /benutzer/3/sperren /supprimer-compte /%E5%89%8A%E9%99%A4/3 /?action=approve&id=3
        /?do=logout /index.php?r=user/delete&id=1 /?delete=3 /?deleteUser=3 /?add-to-cart=5 /?op=archive&id=2
        /posts/3/archive /todos/3/toggle /toggle/3 /clear-cache /cache/clear /mark-all-read /deletewidget?id=3
        /session/logout /sign_out /log-out.html /#/users/3/delete /blog/3/delete /news/delete/3 /blog/my-post/delete
        /doDelete.do;jsessionid=1 /users/3/reset-password /delete.html?id=3 /setStatus?id=3&to=paid /makeAdmin?u=3
        /u/6f1c2a9e-77aa-4b0c-9d1e-0123456789ab/lock /api/user.delete /index.php?page=logout /clear-history
        /?_method=DELETE /vote?id=3&how=up /run-migrations /users/2024/delete
        /articles/my-post/publish /news/approve/my-post /admin/docs/intro/publish /blog/deleteWidget?id=3";
    assert_eq!(misjudged(paths, true), [""; 0]);
}

#[test]
fn urls_that_name_places() {
    let paths =
        "/ /banners /bank /published /posts?status=published /publishers/3 /publishing/3 /refund-policy /refunds
        /refund/policy /refundpolicy /blog/how-to-reset-a-router /how-to-delete-a-branch /blog/reset-router /approvals/3
        /docs/remove.html /docs/cli/publish /help/cancel-subscription /tags/reset /deleted-items /deleteditems?id=3
        /cancellation /cancellations/3 /archive /archive/2024 /archive/2024/05 /archive?year=2024 /archive/page/2
        /block/17 /runs/4 /?page=2 /?start=20 /?sort=publish_date&order=desc /search?q=delete /?tab=archive
        /?filter=approve /login?next=/logout /password/reset /reset-password /travel-ban /css-reset /settings /address
        /users/new /users/3/edit /add-user /projects/3/settings /assets/delete-user.js /icons/delete.svg /like-new
        /api/items?enableCache=true /catalog /blog/2024/05/12/stop /products/drop-earrings /products/12/clear-glass-vase
        /delivery /markdown/3 /starters /runbook /lockers/3 /marketing /following /users/3/followers /resettlement/3
        /questions/123/delete-branch-in-git /issues/3/close-reasons /blog/logout-flows-explained /products/12/ray-ban";
    assert_eq!(misjudged(paths, false), [""; 0]);
}

#[test]
fn the_start_page_and_its_folder_are_places() {
    let start = at("/publish/home");
    assert!(!url_is_command(&at("/publish/drafts"), &start) && url_is_command(&at("/publish/3/delete"), &start));
    assert!(!url_is_command(&at("/reset"), &at("/reset")));
}

#[test]
fn labels() {
    let commands = "Approve|Ban|Ban user|Refund|Publish|Reset database|Mark as read|Clear cache|Archive|Like|\
        Genehmigen|Benutzer sperren|Réinitialiser|Одобрить|承認する|ユーザーを削除|删除用户|차단|✓ APPROVE|Make admin|Vote up";
    let places = "Published posts|Refund policy|Banners|Ban list|Approved|Next|2|Sort by date|Block 17|Close reading|\
        How to reset a router|Add comment|Start here|Run history|退款政策|承認済み|Ray-Ban|Follow us on the road|Edit";
    for (labels, expected) in [(commands, true), (places, false)] {
        let wrong: Vec<_> =
            labels.split('|').filter(|label| label_is_command(label, &at("/x/17")) != expected).collect();
        assert_eq!(wrong, [""; 0]);
    }
    for (label, path) in
        [("Archive", "/archive"), ("Reset router", "/help/reset-router"), ("Reset password", "/forgot")]
    {
        assert!(!label_is_command(label, &at(path)), "{label}");
    }
}

#[test]
fn nonces() {
    for path in ["/x?_wpnonce=a1b2c3", "/x?csrfToken=1", "/x?authenticity_token=a", "/x?token=9f8e7d6c", "/x?sesskey=a"]
    {
        assert!(has_nonce(&at(path), &at("/")), "{path}");
    }
    for path in ["/x?pageToken=9f8e7d6c", "/x?cursor=9f8e7d6c", "/x?token=ETH", "/x?token=session1", "/x?announce=1"] {
        assert!(!has_nonce(&at(path), &at("/?token=session1")), "{path}");
    }
}

#[test]
fn like_links() {
    let shape = |label, path| LinkShape::of(label, &at(path), &at("/list"));
    let is_like = |one: Option<LinkShape>, other: Option<LinkShape>| one.unwrap().is_like(&other.unwrap());
    assert!(is_like(shape("Ada", "/z?id=1"), shape("Bob", "/z?id=22")));
    assert!(is_like(shape("Zap", "/u/ada/z"), shape("Zap", "/u/bob/z")));
    assert!(!is_like(shape("Home", "/app/home"), shape("Users", "/app/users")));
    assert!(!is_like(shape("Zap", "/u/1/z"), shape("Open", "/u/1")));
    assert_eq!([shape("1", "/list?page=1"), shape("1", "/list/page/1")], [None, None]);
}

#[test]
fn a_command_is_known_in_any_spelling() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut verbs: Vec<_> = COMMANDS.iter().copied().collect();
    verbs.sort_unstable();
    for verb in verbs {
        for object in ["user", "accounts", "database"] {
            let capital = format!("{}{}", object[..1].to_uppercase(), &object[1..]);
            let mut names: Vec<_> = ["", "_", "-", "%20", "."].map(|gap| format!("{verb}{gap}{object}")).into();
            names.extend([format!("{verb}{capital}"), names[1].to_uppercase()]);
            for name in names {
                let encoded = if random.bool() { format!("%{:02x}{}", name.as_bytes()[0], &name[1..]) } else { name };
                for path in [format!("/{encoded}"), format!("/a/{encoded}.php?id=3"), format!("/?action={encoded}")] {
                    assert!(url_is_command(&at(&path), &at("/")), "{path}");
                }
            }
        }
    }
}

#[test]
fn fuzz_any_link_is_judged() {
    let samples = ["/users/3/delete?id=3#/a?b=c", "/blog/2024/05/x.html", "/a;b/%E5%89%8A?q"];
    let words = ["/", "%", "é", "İ", "削除", "2024", "delete", ".", ";", "?", "#", "=", "page", "ß"];
    crate::fuzz::rounds(2000, |random| {
        let text = crate::fuzz::text(random, &samples, &words);
        let Ok(url) = at("/").join(&text) else { return };
        let judged = [url_is_command(&url, &at("/")), label_is_command(&text, &url), has_nonce(&url, &url)];
        assert!(!judged[2] && LinkShape::of(&text, &url, &at("/")).is_none_or(|shape| shape.is_like(&shape)), "{text}");
    });
}
