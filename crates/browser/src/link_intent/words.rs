//! The vocabulary of command links. Words are in lower case, without the accents that `split` folds away.

use std::{collections::HashSet, sync::LazyLock};

pub type Words = LazyLock<HashSet<&'static str>>;

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $text:literal;)*) => {
        $($(#[$doc])* pub static $name: Words = LazyLock::new(|| $text.split_whitespace().collect());)*
    };
}

words! {
    /// English verbs that are a command by themselves.
    COMMANDS = "delete del destroy remove erase purge wipe truncate revoke deactivate activate reactivate unsubscribe
        terminate approve unapprove disapprove reject deny decline ban unban unblock suspend unsuspend publish
        unpublish reset cancel disable enable refund promote demote restore undelete unarchive untrash resend flush
        restart reboot shutdown impersonate dismiss discard unlock unfollow unlike unfriend unlink unpin unstar unmute
        unassign unhide unwatch upvote downvote retry rerun requeue redeploy revert rollback regenerate reindex reopen
        uninstall invalidate disconnect deauthorize unenroll expel evict nuke";
    /// Verbs of other languages, which may come first or last.
    FOREIGN_COMMANDS = "loschen loeschen entfernen genehmigen freigeben freischalten ablehnen sperren entsperren
        veroffentlichen veroeffentlichen zurucksetzen zuruecksetzen stornieren erstatten aktivieren
        deaktivieren archivieren bestatigen bestaetigen leeren widerrufen
        supprimer effacer approuver valider rejeter refuser bannir bloquer debloquer publier depublier reinitialiser
        annuler rembourser activer desactiver archiver resilier vider desabonner
        eliminar borrar aprobar rechazar bloquear desbloquear banear publicar despublicar restablecer reiniciar cancelar
        reembolsar activar desactivar archivar anular suspender vaciar
        excluir apagar remover deletar aprovar rejeitar recusar banir redefinir estornar ativar desativar arquivar
        elimina eliminare cancella cancellare rimuovi approva rifiuta blocca pubblica reimposta ripristina annulla
        rimborsa disattiva
        verwijderen verwijder wissen goedkeuren afkeuren afwijzen blokkeren publiceren annuleren terugbetalen resetten
        usun zatwierdz odrzuc zablokuj opublikuj anuluj zresetuj smazat odstranit schvalit zrusit
        radera godkann avvisa blockera publicera aterstall slett slet godkend godkjenn poista hyvaksy julkaise
        sil onayla reddet engelle yayinla sifirla hapus setujui tolak sterge torles xoa
        удалить одобрить утвердить отклонить заблокировать забанить разблокировать опубликовать сбросить отменить
        очистить отключить видалити схвалити скасувати udalit διαγραφή حذف מחק";
    /// Verbs of scripts that have no spaces between words.
    UNSPACED_COMMANDS = "削除 承認 却下 公開する 非公開にする 返金 リセット 初期化 取消 取り消し 無効化 ブロック 退会
        删除 刪除 移除 批准 拒绝 拒絕 封禁 发布 發布 退款 重置 禁用 启用 清空 注销
        삭제 승인 거절 차단 환불 초기화 취소 ลบ";
    UNSPACED_OBJECTS = "用户 用戶 账号 账户 帳號 订单 訂單 文章 评论 数据 数据库 缓存 全部 所有 文件 项目";
    /// Verbs that are a command once they have an object, such as `clear-cache` or `/todos/3/toggle`.
    ACTIONS = "toggle clear drop empty trash kill close lock mark set unset make grant send pay vote like follow star
        favorite favourite hide mute move sync stop pause resume ship join leave assign resolve complete verify confirm
        accept void submit subscribe duplicate clone execute trigger kick withdraw renew redeem rotate rebuild
        increment decrement finalize fulfill fulfil expire prune kundigen kuendigen";
    /// The same, but they are also the names of things, so `/block/17` and `?start=20` are places.
    NOUN_ACTIONS = "archive block run deploy charge transfer pin invite claim flag merge start capture seed spam";
    /// These usually lead to a form, and count only beside a record's id.
    FORM_ACTIONS = "add update save";
    /// Commands that end the names of things too, such as `travel-ban`.
    NOUN_COMMANDS = "ban refund decline del";
    /// These are commands even in a blog or a manual.
    DELETIONS = "delete destroy remove unsubscribe deactivate revoke";
    SIGN_OUTS = "logout logoff signout signoff abmelden ausloggen deconnexion deconnecter cerrarsesion uitloggen
        wyloguj выйти";
    /// What commands act on, in the singular.
    OBJECTS = "all everything now user account member admin customer profile item post comment message mail email
        newsletter notification order payment invoice subscription booking product cart basket wishlist record row entry
        entries file image photo document project task todo job ticket issue table database db data cache queue index
        log session token key password role status state flag read unread done paid spam trash migration backup server
        service site app request review draft article thread topic group team history";
    /// A name that ends in one of these is something to read, as "Refund policy" is.
    READING = "history log logs policy policies guide guides guidelines help settings options methods details orders
        slips rates list lists status date dates time at by on reason reasons requests queue faq faqs terms rules
        instructions info information overview summary report reports stats statistics docs documentation tutorial
        form process procedure notice schedule calendar count success confirmation page center centre appeals";
    /// A phrase that has one of these is prose.
    PROSE = "how why what when where who a an your you of and or vs versus is are not about";
    /// What is under one of these is only read, even `/docs/cli/publish`.
    MANUAL_SECTIONS = "doc docs documentation help guide guides faq kb learn manual reference tutorial tutorials
        glossary search components examples legal";
    /// What is under one of these is an article or a listing, which may have commands of its own.
    ARTICLE_SECTIONS = "blog blogs wiki news article articles support tag tags category categories topics questions";
    /// Under one of these, articles are managed rather than read.
    ADMIN_SECTIONS = "admin administrator manage dashboard moderation backend cms";
    /// Query parameters that choose what is shown, whatever their value.
    VIEW_PARAMETERS = "q s query search term keyword keywords k text sort sortby order orderby dir direction filter
        status state type kind tag tags category cat topic label tab view section page p paged pg per limit offset
        start size from to since until after before cursor year month day date lang locale hl v version ref source
        utm next redirect return returnto continue highlight";
    /// Query parameters that name what the server should do.
    ACTION_PARAMETERS = "action act do cmd command op operation task method func fn function handler";
    /// The extensions of files that are served as they are.
    STATIC_EXTENSIONS = "html htm md txt pdf js mjs css map wasm png jpg jpeg gif svg webp avif ico woff woff2 ttf mp4
        webm mp3 vue ts tsx jsx";
    HANDLER_EXTENSIONS = "php asp aspx ashx do jsp cgi pl cfm action json xml";
}

/// Parts of the names under which frameworks send a token against forged requests.
pub const NONCE_NAMES: &[&str] = &[
    "nonce",
    "csrf",
    "xsrf",
    "authenticitytoken",
    "verificationtoken",
    "securitytoken",
    "sesskey",
    "sectok",
    "formkey",
];

fn without_accent(letter: char) -> char {
    const FOLDS: &[(&str, char)] = &[
        ("àáâãäåąă", 'a'),
        ("çćč", 'c'),
        ("èéêëęě", 'e'),
        ("ìíîïı", 'i'),
        ("ñń", 'n'),
        ("òóôõöø", 'o'),
        ("śšşș", 's'),
        ("ùúûü", 'u'),
        ("ý", 'y'),
        ("źżž", 'z'),
    ];
    FOLDS.iter().find(|(accented, _)| accented.contains(letter)).map_or(letter, |(_, plain)| *plain)
}

/// The words and numbers of a name in any spelling: `deleteUser3`, `DELETE_USER` or `delete-user`.
pub fn split(text: &str) -> Vec<String> {
    let letters: Vec<char> = clickcast_model::spelling::composed(text).chars().collect();
    let mut words = vec![String::new()];
    for (position, &letter) in letters.iter().enumerate() {
        let previous = position.checked_sub(1).map_or(' ', |before| letters[before]);
        let ends_acronym = previous.is_uppercase() && letters.get(position + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = letter.is_uppercase() && (previous.is_lowercase() || ends_acronym);
        if starts_word || !letter.is_alphanumeric() || letter.is_numeric() != previous.is_numeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase().map(without_accent));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
