// Written by bench/extract/article/train.mjs, from WCXB 1.0 (Murrough Foley, CC BY 4.0). Don't edit it.
import type { Weights } from './models.js';

export const WEIGHTS: Weights = {
  names: {
    '2': '<b> <section> <span> <ul> arrows aw awards ch childre columns dm docs drawer ee eo extrabo ff filter fo from hm hs impact low options padding pw qb revisio rg sc shoppin shown string tab variabl window ws xs zl',
    '3': '<search> <tbody> au auto availab calcula centere configu country cs documen dy events experie fb gradien grid holder jq ky master no ns out page panel per persona positio pq primary purchas qn qw qz reading round rp sale slides sv updated users vf vh visibil vx yy zm',
    '4': 'ap attr automat bab bleed brand collect do dt duratio faq gn hentry ho jp label less lm logo me message mf mg nu number oi oo qi quick radio simple solid sponsor styled subtitl tq unit ur ut ux valign website why without wt xw zp zq zx',
    '5': 'aca bc bm column comp eac en entry ffe fi fluid gb general gm hw iq it jump lp lw ms narrow none or order portal prose px qe qt rich rj rs score small smaller source spotlig st start stock story sz title trackin transpa tu utility wk word zw',
    '6': '<dd> <h6> aa backdro bf blk cab cc cell cf design dg edge efc effect fc fs functio hub ii index instanc intro iy landing lines listite loc mj more new nj ov populat reply row separat slot sn standar style thumbna today tx use vi xl yellow za',
    '7': 'ade api attribu bj blend care cl content dark develop divide et fff fill format get il jr kb lk logged mid min ng op para pl purple qs qu rd relativ ro sans sd semibol set sp star strateg suggest sw swiper tablist tabpane uk vb ver wo',
    '8': 'aaa analyti aside backgro bd control cp cu df digital ds expande fbe fm follow fw gp hk homepag initial is jc jf ka large lg light link log medium mo mob most mw nl normal nv ob pills qg rail rte system tabs tc theme update vr wider wz yx',
    '9': '<h5> <li> aed answer bq bs bullet cfa cj cv ease editabl eu font fq gaming glow ic ix ji jj library listing ma main moderat ni pointer pz ring sg single sq sticky thumb ti tm total trainin ts vcard view vl yc zt',
    '10': '<code> <summary> <th> afc aj backlin boxed calc cons fieldse home im install instruc lb lj mono ne not origin outline press pricing qx rt sku strong te the to transla ud uy vz web words xxs yui',
    '11': '<article> an antiali ba between big bold ccd class dc empty feature fef formatt free generic gi he headers health hl hp icons iu kd kit lf lists materia oj outlet pm qa reveal semi short stack su tight wl',
    '12': '<td> <tr> acb accesso aee anonymo best default dot eee entity fy green heading hh hi jw kc kf line linear mc mh pane pdp pub rgba rw sort started up vendor video vu wd zc zero zo',
    '13': 'accepte basic categor cats details down eba gz isolate mi mr mx ol om pf phone plugin regular results sk spacing span state xk zd',
    '14': '<dl> <pre> acf areas blue bx capital cdc color cw dbf ed edb edit es fancy fj grow iv ks legacy logos lt nb notrans numbers oh old pd pi pros rc rel scrolli steps tn two ty xx',
    '15': '<h4> <strong> animate aq bullets conceal decimal eq four jd kr layout nh orange overrid pre qc radiogr redirec reverse select singula snippet split step target yp zu',
    '16': 'accessi ads base choice ck desktop generat gold height icon ie literal locale na package react usernam value vo what',
    '17': 'boc browse cb certifi customi dfe doc du ek hg img ke larger md motion mu pad pill special specs uj vw weight xm yi',
    '18': 'cmp dba drop gutters gx lang last lifesty ltr lx multipl re tiny widest wp',
    '19': 'ace buildin bz cards check cursor hover indicat la nn nr swatch xxl',
    '20': 'dk nc richtex se',
    '21': 'common hfeed maincon ny option percent tj',
    '22': 'anchor change choose leading process ratio structu',
    '23': '<main> aff balance cec hd solutio whitesp',
    '24': '<dt> <thead> fullwid markdow rank',
    '25': 'fr invert nested',
    '26': 'ec lh',
    '27': 'blockqu clr disc insuran markup',
    '28': 'fd',
    '29': 'html ingredi name',
    '30': '<h2> animati circle wysiwyg',
    '32': '<h3> break crawler how',
    '33': '<p> commerc textual',
    '35': 'root',
    '46': 'paragra',
    '-4': '<a> <em> absolut applica bp busines call close cn cols combobo constra edd fail fdd fe fee first flow go grey guide image io js kq level lu mention mk mode nd notes ou owl pages panels pb plain portfol pv remove repeate sales scroll sh snap status store technol tile variant visible white wrap',
    '-14':
      '<ol> alignfu apple bde black discove dismiss ecf educati embedde flag flex focus gray gy head if individ init intelli issue key metadat multi neutral pa pager plan project public py reactio reduce rn rss templat transfo tt tv twitter uc unified xd',
    '-24':
      '<fieldset> <header> actions alert btm cite code de divider error even exit fade float foot jg popover raw reset rr social specifi tools trust vs',
    '-25': '<button> alt apps cart ccc copy floatin header live load masthea mini picker topics',
    '-8': '<cite> abf alignme border by carouse chart closed cont cookies cy dn dots end enterpr er ex extra faf fallbac feedbac filled forms frame gj handler hf huge hv ik inherit invisib item lv magazin media minor mn nitro offset og opt ox play sa seconda sm tablet time toolbar topnav typogra uo upperca user values version watch wg xn yj zy',
    '-20':
      '<label> action book borderl chat dir ep fit gc grp jm lazy loading lz menu ot provide rq sdk sharing silver subtle uw vote wishlis wm xy',
    '-6': '<div> <i> alterna answers arrow average benefit callout cat ci custome detail dp fields fk ft gd ig ih ku legend license lightbo ln long mainnav mask menus now nowrap only oq permali place po qf qm referen rh school sec section shrink skin slogan staff ul we yb yoast yu',
    '-64': '<nav>',
    '-13':
      'activit af alignce am ax bb bookmar brands bu desc ei email extende gform gt inactiv inset inside island jb job landsca mq muted nav oa overlay ph pop pp pro profile reader ref replies role shape sign softwar styles sub symbol table th threads tips widgett',
    '-40': 'navigat',
    '-12':
      'ac ak ao authors badges com corpora ctas currenc custom danger disable eh enable eyebrow feed fg filters group headlin hero hr ju kn loader lower lq manage nm od overvie partial pn prod program promote ra radius read red region setting size square sublabe subtext transit trendin types under wa wj yk zone',
    '-9': '<caption> acc additio ah apply are blurb build builder client clip colors company current cz date enabled explore fu gift google graphic gravity gs gw has hu ia inverse jt ld list ll lr modern mt non off our pe pr qd require scheme scrollb super testimo toggle txt uz vj woocomm',
    '-26': 'attachm calenda cli family forum gf hot latest payment photo query second submenu terms viewpor',
    '-2': '<blockquote> <u> ab above area audio auth before block burger captcha career clearfi col consult da decorat editor ef el exposed faceboo false fl food forums gap gk gl gutter high kv le li linkedi menuite mp mv my navgrou navlink node notific offers ow pintere pk positiv preview prices progres ql request rl searchb shippin spinner static std stories stroke sublink text this tz visitor wb xi yz',
    '-27': '<form> btn consent cover desk di extras guest likes noconte notices slate subscri um us',
    '-3': 'aaf active ae ancesto be box card cd compari confirm cr ct donate dx emphasi event ey field ha hn indent iw jn kg kl listbox margin marquee minimal mm nt perform portrai qh qy resourc respons ri sb sel service shop skip socials spec sqs storage subcate suffix summary sy tb topic travel ue uv videos wpb ye yf yn',
    '-18':
      'ajax badge bread browser caption create credit eg faded ht jz kj law mainmen map nojs nx onetrus part pink player prompt pt questio right trial ug upper uu wy xsmall year yg',
    '-23':
      '<legend> <small> adverti banner comment communi contrib depth ev form interac login result toc ui uq usa vg visuall',
    '-7': '<address> <unspoken> afb al article az baselin basis bcb buttons bw ca cg checked checkou compact counter credits cx disclos em ez fab ghost hx images introdu ip kh kp kt menubar mission modifie native nw oc of office origina ps publica quote relaxed repeat report robots save schedul serif slider support ta teal va vc xb zh zoom zs',
    '-38': 'locatio share',
    '-11':
      'blog brandin btns bubble cloud compare count ctrl cyan directi expert faqs file flyout fz ga hamburg hz ignore interna ki ko kw member money mz nz offer opacity open passwor qp rate rounded selecte shortco submit test true via widgets',
    '-36': 'breadcr citatio popup',
    '-19':
      '<center> <dialog> <h1> accent ai anon avatar buy ce context contras dh fp gallery gr help horizon ij informa jh jv km learn lo meta middle qk ru side stretch ub undefin',
    '-50': 'author',
    '-78': '<aside> <footer>',
    '-37': 'hide justifi opposit sidebar',
    '-22':
      'announc button bv core cta downloa engine in inverte italic jo loop ly mobile offcanv prefere reviews scrolla topbar univers',
    '-5': 'at back br bt center clean clear click cm deliver device dj dq dyn ea focusab garden hc hj instagr keyword ls mix nf num path platfor point points prefix promo rating registe rm scale search searchf signin tag tertiar textare traditi uf uh unstyle var variati vp wide work zn',
    '-16':
      'access ag align aligned ar bef bn cae canvas case ceb clickab co colopho embed fixed gg gh helpful infinit je jk languag life marketi mega next posted present radix return returns rows rz scrolle securit show spacer team textwid vy zr',
    '-17':
      '<figure> <time> alignwi all aria bba below blocks chrome classic cnt config crumbs framewo front hdr helper history id identit jl jx model news note other overflo partner qj qv range rv seo sidenav slide stacked subject tiles tooltip tp vk wu xt',
    '-10':
      'advance after bi cfc child conditi convers day db deals discoun done dr ellipsi expanda financi ge gfield gu info join os plus previou propert rb refresh researc selecto sf shortcu stars success survey sx three tk tl touch tw vm wh width xq',
    '-41': 'bio',
    '-28': 'bottom demo global network odd outer posts respond screen statist wc',
    '-39': '<noscript> navbar print recomme related',
    '-60': 'footer',
    '-33': '<hidden> figure legal links signatu switch',
    '-30': 'byline importa privacy shopify',
    '-15':
      '<custom> account address ay bfc bh catalog checkbo city dda expand flat footers hq inline input linked local podcast policy pos quantit shareda third top url validat vd vendors with yes you youtube ys yt zi',
    '-21':
      'bo contact crumb dropdow fix lc like megamen members pinned powered promoti qo rem review see ship snug subnav switche tagline tf thread tip tool vertica welcome xf',
    '-32': 'iconic self signup sr warning',
    '-34': 'externa hidden recent',
    '-29': 'archive copyrig footnot hb prev tags',
    '-44': 'modal',
    '-45': 'disclai',
    '-35': 'bar dw newslet views',
    '-51': '<figcaption>',
    '-47': 'paginat',
    '-46': 'cookie dialog notice',
    '-31': 'ib pairs',
    '-62': 'complem',
  },
  words: {
    '2': 'analyst analyze anywhere blue centered channels choose co codes compelling corporate cybersecurity daily dead disease dive does efficiency employer ensuring environmental fair flow fun giving ground household human implement intensive json july kit leading listen located magic missed mixed mo names non offer orange pace practices principles productivity protect purchases q rated recent recommendations region reliability reporting requirement save season seeds separate setups specialist startups stop tackle tea term testing unexpected weather within year',
    '3': 'adapt adult advance aesthetic again agents aspects assisted capability capital change collaborate collected creativity days development ensure etc ever everywhere expense feels film fire forms frame gold growing hand harder have highly historical html improving in innovations instant insurance internal invest investment jan june legacy lots maintenance make manufacturers maximize modern myself normal numbers of per portugal powered pre precision prep pressure properly rare reasonable record reference rely remember rock say searching separately shopify sleek solar stands star such summit supply though thus tour',
    '4': '( audience back bars bluesky boston child circuit construction coverage creators credentials de definition designing district docs edition excellence expectations feel fi finally forget form foundation grew grow healthcare healthier her holds http imagine included ingredients introducing io italy java js keep kits l learned led life linkedin look loyalty mind newest night organizations paid past perform portal position private processed programs protection quality replacement rooms serves signature simpler skill smith solid soon start storing stream strengths surprise themselves theory time together transform transportation ultimate uses vehicle wear while z',
    '5': ') > against agent allowed an beta case charged closed competitors convert customer customize damage decades detailed difficult employment empty enterprise expansion expert extensive firm focused founded game games having height hundreds intel interviews issue less linux list looking maximum middle model national negative pack philosophy primary put quarter references regardless results revenue schedule society specialty talks theme ticket timely tomorrow treat trends try users vintage wider wild wired wood y york ·',
    '6': '[ active adults agentic almost applied apps as automotive blockchain boasts brief capable cheap cherry clean clearly companies component covers designs drive drivers extended eyes folks founder g going good grade high inspired interested landscape larger licensing lift lifting man match methods min minimize mit moved name necessarily oh operations partnerships personalized prefer prepare proactive processes protecting r ranges recommendation regions relatively reputation requirements rising section several significant specifically stability successful suggestions these thinking turned two universal update van youtube °',
    '7': '- ability actually afraid aims alert appointment artificial bar behavior breakdown cable cannot centre cold complex connectivity corner create creation cuts duration eco efforts empower ends essential faster favorites first for function future generally generated generating give graphics growth guest housing immediately institute introduces job just kind marketing meaningful most music neutral ordering p percentage podcast policies predictive prioritize probably providers python race realistic regulations responsibility reveals roi round rule s seat see shifts shot shows singapore skilled so solving sql storage stretch stuck substantial success takeaways towards trigger union upcoming useful want web winning work working workshops',
    '8': 'america appropriate are arrive asia assess bigger broken budget carbon causes cities cloud commerce comparing competitive complete conditions consulting conversion develop easily ecosystem educational enhanced entirely failed faqs files framework fully goes implementing increase introduce long lower metadata mini motion nothing onboarding over pipeline play primarily represents researching seem serve shape simple sunday surprising totally unique using versatile wrote',
    '9': 'a adding adjustable africa after ahead alternative appliances assets average becoming before button careful cash cleaning colors commands completely configuration container contractors cover covered criteria designer down earning effects enhance equipped established experienced exposure fabric familiar feb fitness followers forecasting format french github gradually group gym history is leads left like losing must ons opportunities outer own parts places plans quotes rank ratio react ready released remarkable repair selection sent straight string supports team tools town up v vehicles virtual waiting workout yet',
    '10': '< accelerate actual adjustments adopt adventure although authentic branding bringing broad cc chat cheaper computer coordination covering customers cyber deliver design diet directly discord discussions estimated exact expected facts false felt flat focuses food fresh fruits getting guaranteed hidden hosted ignore indoor inside involves it language latency loss lunch march meant measures medium mexico moderate module north notable note original others passing pool potential powering produce property route row scales seasonal showing social some something starts strategies studies tell tier track tracking translate trying valuable variable walk white won workflows workplace worldwide',
    '11': 'accuracy application black blood bug client column complicated computing concerns cup direct dollars east economic eliminating evidence examples external face features fields fl floor florida foundations freedom frequent hands happy has here iconic identify include indicates interaction lighting lot lowest making math matters meaning named panels paul peak performs period plug project report restaurants rigorous sea seamless side signals simplicity skills slack sourced spot starter strengthen subscription takes taxes tech than therefore thing trained versus wall warranty which widely young',
    '12': 'alternatives amazon american assigned associated authentication automate availability carry certificates challenging controls cost critical deciding deploy doesn downloads drink drives electric emerging enables end ensures especially essentially everyone express families featuring few final friendly fuel gaming governance grown heading humans if immediate impossible intuitive involved ip keywords launching le levels live llms luxury managed manufacturing measurement million mount once paper patterns paying piece plants pop post practical production promise prompts provider published pull resistant san schedules set similarly state suggested survey texas tied travel turns typically upfront verification whole wire wrap writing',
    '13': 'academy align amounts apis awareness base bottom constant customizable department employers experimental favorite former found general git haven his implemented includes inclusion increases innovative instantly institutions knowledge level listed meeting multi objectives pair particular pdf picking plastic playing posted progress promote quite relying rent rough secret seems states station staying teams the true vital were where who windows works wrong zoom •',
    '14': '% achieve actions audits austin away biggest block bulk busy buyers capture check completing containers data databases define depend draw drop eliminate extensions fact frameworks guests healthy id ideal increasing interview john let looked maintains missing native need organization perhaps pick placed problems programming reduced reputable rich saved scene secrets space starting steel tag them tool types volume',
    '15': 'aesthetics already both charts checking compact company console consumption contain creative custom cycle despite detection differences directory division done engagement engines evolution excel explicitly feeling fixes following foot force frequently gaps generative glass impacts improved interesting investors island iso learning logging management one path place planet planning print prioritizing projects random reaching repeat requiring satisfaction searches sector shaped studio training usb voice when yes',
    '16': 'ai anxiety applying basics came catch chain character chart climate code completed confident control covid deeper definitions designed different earlier entry expensive extend flowers francisco handled handy helps insert installed integrations key large lights limits listing ll maps mentioned mobile mode move onto options packing pictures plus priorities priority procedures pushing reliable result retirement scalability seed seek serious small spaces styles suggest take talk tax template thorough three timing traditional unnecessary upload visualization water weight what word',
    '17': '_ action animal apart appeal brought chair comes constantly contracts contrast cut determined door double easy efficiently effort engaging equipment explain extension fill flexible functions georgia happened happening important index integration joining locally mean method miles optimize parents picks proper reddit reduce rise robust running safety savings strong tests themes tracks understand understanding until visible wasn',
    '18': 'affects ages alongside analytics annually api apparel behind builder calls compatibility conference consultation continuous cool cross diversity don during excellent expanded flexibility followed four grows hill homes infrastructure install lessons longer makes mar mention offers operational optional park phase pin potentially properties re repairs replace reported resistance responsive rest simply smart smarter standing steps streamline targeting tend then thoroughly threat threats throw transaction troubleshooting truth turn university vegan',
    '19': 'art automatically between british budgets camera car challenges configure css deal descriptions distributed drinks dual emergency employee estimates feed fix grand green head hybrid innovation ins instructions inventory k launch letter meal meets might much needed notes optimal organize originally outside pad pixel portable presence pretty response restrictions return rows single slow speaking strategy streamlined stronger struggle t technology transforming turning variety video visual w wants week will',
    '20': ': accessible b began capacity chicago configured considerations could desk element evaluate even file highlight hotels impact into lab lead leaders mechanical movement newer obtain point receives red releases restaurant safely saves sense seo shifting soft still talking target trail usual',
    '21': 'across advantages allowing among balanced chris coming compute consistent crafted creating crucial decide deployed deployment discounts enhances event existing foods formats handle heat improvements individuals international iot land linear machine monitor multiple object operates plenty portfolio rather realized researchers server shapes specification streams thoughtful toward transformation treated valid zero',
    '22': 'according advanced along anti aws basic because beginning brain building campaigns capabilities certifications coding competition consultant david defense desktop diy earth encourages enterprises fail feature friends gather idea keeps leveraging lies loads loop maintaining many means mix natural overall ownership reality runs safe sequence shops sizes sophisticated spend sustainable templates too tuning wanted words x',
    '23': 'ac adoption aim animals bound businesses combines course cutting cycles dangerous dish document dollar driven eating effective either equal every functional generates gives goals hardware inclusive increased integrated knowing la layers matches max meta modules networking organic perspective prove putting raw records reviewing rules scientists shift stick straightforward sync throughout utility without →',
    '24': 'accounting also architecture ask attention audit autonomous breaks can chatgpt club count encounter engine enhancing entire environment expression extends extreme fixed gain highlights hotel huge improvement investments its journey kick kinds least lets low matching michael n obvious ones optimizing paris paths plan prevents produced replaced respond resulting same saying says speed spending spread step tight version wanting way —',
    '25': 'adopting balancing but called caused certification channel conscious continuously convenient crafting curious durability elevate extra five flag fruit hope implementation lack likely manufacturer methodology microsoft modeling models momentum niche numerous offline pain particularly performing physical producing provides publish pure ranking replacing reuse risks signs solve system tiny trips value vertical warm write',
    '26': 'addresses advantage begins brand closer commonly components deeply demonstrate dev easiest ecommerce edge example exist experiment globally heard however introduction known las load logic maintain map netflix nyc objects openai query recording remains reports routine rust session solo solution strength trust varies',
    '27': 'additional automatic becomes beginners calculate campaign charges communicate curve expanding famous follows footprint fundamental google half handles hard indicate integrate king landing launched manual meetings metal moving nearly number offering opening optimization payroll prime produces recognized removed sleep slightly stable streaming studios transparency trend versions wide',
    '28': 'applications beginner cases casual checked children command equivalent era flavor holding interactive mess needs occur packed people platforms prepared prompt require scenarios scheduling six smaller specifications standards surface syntax that wait',
    '29': 'agile avoid cars century common concerned dashboards datasets economy effectively importance instead interface overhead panel rapidly salesforce should situations specialized static tasks tells tutorial usually waste',
    '30': 'achieving allows attacks changed describes engineers environments fundamentals gains guarantees improves local meals mood needing offerings person personality plate rankings real recognition reduction serving specs status structured sweet temperature their they usability',
    '31': 'analysis another became cheapest completion comprehensive contains customization electrical estimate finished gave grab layout little monitoring ongoing packages rarely reusable scaling speak thousands upper url usage',
    '32': 'approaches argument attract begin beverage claude concept concepts context conversations database daunting easier eight greater logs mid operate operators popularity pros run seconds sensors stages structure structures techniques there various worry',
    '33': 'analyzing approach compared complexity consider customized delicious dependencies desired employees enabling execute host interfaces moves proof reducing resume someone sometimes taking teach timelines workflow',
    '34': 'conclusion consumers designers discussed early generic integrating japan rental resource roll roughly spots stress vulnerabilities whenever workers',
    '35': 'adds cameras concrete consuming dry each earned eat emerged exercises homeowners isn periods pieces queries quiet ram servers specify teaching tiktok wherever',
    '36': 'appears beyond challenge combining feeds focus increasingly lives port priced southern task told warning yourself',
    '37': 'balance billion compiled consistently decrease defines elements evolving groups happens integrates passed showed train',
    '38': 'algorithms commit cons establish expect h heart keyword lost machines mainly major regularly walking wave',
    '39': 'algorithm aspect income lean maybe output parameters somewhere typical',
    '40': 'angle beneficial consistency continues eventually facing lesson ml often powerful self suited tested thoughts trip yellow',
    '41': 'announced developing leaves leverage typing',
    '42': 'developed distance goal problem',
    '43': 'exploration lightweight managers tip wise',
    '44': 'aligns feet manually',
    '45': 'booking broader massive pass plant visually',
    '46': 'alone basically connections none pandemic',
    '47': 'said',
    '48': 'cause creates dishes execution impressive percent push',
    '49': 'encourage pattern',
    '50': 'closely discovered unlike',
    '51': 'distinct',
    '52': 'specified vast',
    '53': 'additionally default',
    '54': 'itself',
    '59': 'dimensions',
    '61': 'lines',
    '-4': 'answer app approval areas background bit blocks business buy california carefully city collaboration continuing contribute cooking costs credits decisions depending download dozens engage estate ethics financial generate headphones hospitality indonesia jobs largest locations lose losses market moment more network new node not online personalize points power presented pro rate rates received represent returns reviews salt selecting sep sets settings similar solutions sources spent st started strategic stuff subscriptions summer supported taylor th thanks top tracker truly usa ux why willing world',
    '-6': '= aid anyone best big characteristics clear commercial copy deadlines delays dining discuss engineering extremely fall fast flagship flows forums free funding garden gen germany help house identified identity immersive know liability lifestyle main messaging nationwide officer only otherwise papers peace practice pricing process recommend refer research retail root sending show simplify suite supplies systems this total upgrades weeks whether',
    '-8': 'access accessibility announcements annual association bathroom bay being better blend call clicks college connection consult costly delivers drag driving enough farm fewer gas gear helped including interact keeping leave likes location makers monthly offered opt other pay pet php pocket portion qualified quick ran refresh relevant representation requires saving screen size skin source stage stand story talent tall transactions tutorials unfortunately upgrading western wondering wordpress workspace your',
    '-13':
      'actively air calendar charge clothes controlled cpu culture defined delivery demand eligible fans fit gone held independent initial input loaded login mac made majority military modified nd ny oil ok outstanding owners password phone reflect regular resolution review score securely sharp sitemap stock thomas twice under use ™',
    '-14':
      'activities aging agreement archive backup box breaking categories claims connects conversation couldn dig doing driver exclusive fashion formal further heavily insight jul leader leather licensed los media mm navigating navigation near news next office option overview poor preference previous recently residential select statement statements struggling think touch u validation view vs',
    '-2': 'able administrative appear array assume beautiful bring built calculator care career catalog checks choosing click combine companion comparison containing contributions d dark decent depends described determine digital domain durable efficient essentials experiences factory fees field fight furniture guidelines hello higher hot hour https incredibly jump linked managing no o opportunity optimized or org personally possible prevent public publishing raise relations republic seattle silver students study text thin thrive through transparent united west window –',
    '-31':
      'card chinese compare connecting couple featured latest personal preferences selected signed stack viewing written',
    '-9': 'achieved allow always appointments approximately asked at awards below book bright brings center competitor computers counter cultural day dealing detail discovery documentation dog dramatically due ease endless enter events executive facilities fine forces fund government graphic guess how influence intelligence limitations links measure metrics modify now passion preventing ranked rapid receiving removing requests reset responsible road sensitive september shown sit software staff stars super supporting sweden taken taste transfer upon via wish wouldn',
    '-7': 'about age appreciate area assist bag bill bonus by c campus cancellation changes clients compliant creator degrees description edit europe factor faculty fee français gets graduate grant identifying inspiration instructor investing italian kingdom manage manager marketplace markets nov packaging perfectly performance pink prices proprietary provide questions remove room security specializes specific successfully suit tailor threads tips uk understands unlimited ups versatility videos',
    '-21':
      'admin administration anything apple aug australia beach clicking contributors explained funds gift gifts got insider join kept logged podcasts preview replies resources right saturday saw ship spain wonder',
    '-11':
      '/ @ absolutely adjust award bags books canvas captures choices chose connected created devices did displays else et evaluation experts explore export figure glance happen hong hosting i ideas label logistics me medical month net out pets player positions protected provided puts refund returned seamlessly significantly spam strictly suitable switch transition translation tried vibrant webinars width writers years',
    '-3': 'affordable auto baby body boxes browsing central china chosen com concern considered constraints continue date decided decision didn documents education effect engaged exciting executives explanation extract faq february finance fintech from glossary hair industry installation january length libraries limit line measuring minimum mistakes money oct opinions permanent phones platform possibly preferred press reach regulatory returning risk scientific seeing seeking selling semi shine sold speakers split square sufficient tap targeted those valley vendor vibe visit washington whose wi worse worst you zone ×',
    '-25':
      'act audiences bank board correctly finding menu movie outdoor read remaining shopping unit whatsapp women www zip',
    '-26':
      'am apr bundles community enjoy entertainment es except gallery holiday limited logo love official profiles ratings receive reserve sharing testimonials usd went win writer …',
    '-5': '# + 0 alerts alignment attributes audio be beauty become browse centers charging comfortable commitment compliance confidence curated editors electricity errors eu exercise expenses fastest filters fraud friday gb generation greatest highest hire hold hours independently integrity introduced isolation issues j keyboard literally living marketers md november on operating overwhelming perfect planned popular preparation price proven relative remote scenes scope scratch sections seen send series shaping shorter statistics student surprised switching tree tv ui ultimately unified ve well {',
    '-30':
      'accepted anytime close confirm december enabled hall hide items learn lifetime monday prior product registration street summary',
    '-38': '& affiliates helping order shop site sponsored us',
    '-47': 'payment products sign',
    '-15':
      'accounts ago angeles awesome backed boost ca chance contents copied copilot dec director el exploring factors falls follow gpu improve incredible ios jersey mark matched movies my noted old partner reason respect sat scroll secure south stylish thread topic vice war worked',
    '-36': 'our privacy submit',
    '-19':
      'all answers assistant authors automation checklist claim disclosure discount embedded español expertise f far feedback finder guide hear ii image later laws medicine october off operation opinion photo photos posts premium publications reader really retention search stunning technical tuesday twitter upgrade winter',
    '-28':
      'applies august blog communications content deals devops en great interest magazine members notifications simplified special stories updates',
    '-34': 'account advisor filter notice partners purchased stored submission',
    '-27':
      'accept apply careers comments disclaimer footer forever info newsletters sciences services signing trial trusted',
    '-12':
      'academic accurate articles available blogs bold bundle buyer canada clothing coaching comparisons compensation connect dates describe deutsch displayed electronics england enjoyed federal get habits health import individual informed internet james last lifecycle loved partnership plays positive productive purchasing ranging rd reasons reviewed roles second senior since third treatment vision was wellness',
    '-24':
      'ads any certain collect craft editor editorial edu gdpr german guidance license measurable morning nutrition payments quantity service setting share thank views ®',
    '-18':
      'advisory based believe boards bought brazil break cards combination contributor demands dr e everyday expand filled forum interactions london message miss mon mostly older owned question screens sell sellers sort technologies topics trade trending units urban watch would',
    '-23':
      'address amazing been brown communities dedicated discussion donate emails exclusively intended involve joined languages ltd m master may navigate packs reject rss science shipped sounds table tags thought vendors visits we |',
    '-39': 'advertising financing inc shipping toggle',
    '-50': 'agree purposes subscribe',
    '-17':
      'basis characters classic collaborative contact contained current dc delivering developer device doctor dream earn exceptional experience family fortune frequency hey home iphone japanese javascript lake looks marked naturally open opens operated owner related request responses retain scan signal sites stores teacher vary visiting',
    '-20':
      'above agency banking condition delivered diverse explains grid he investor legal lock men never newsroom organized page purpose recipes reply rewards role school sms subject submitting unless virginia δ',
    '-16':
      '* assembly batteries benefits calling cancel chief conduct country decade discover english failure fan firms golden had inch italiano messages os party pinterest profile reached refers rendering titles took very',
    '-10':
      'advertise agencies automating battery billing category cater contributing countries county definitely developers difference embrace excited fear functionality generator guarantee hub intelligent material materials minute nature noise okay orders pages perspectives prevention processing program quote range reading ring showcase specialists spotlight suits sun superior tables targets tune ultra utilities verified watching wealth wedding welcome yours ~',
    '-33': 'accessories activity affiliate checkout committed helpful information marks pc sale unchanged websites',
    '-22':
      'ad advice cd classes drops effectiveness exchange finish graph india interior item law months neither parties pm policy português promotion promotions rating register she skip spanish',
    '-29': 'author carrying equity fantastic membership nice precise regarding stay',
    '-53': 'newsletter',
    '-37': 'email guides purchase reserved',
    '-40': 'mail sorry terms',
    '-44': 'comment cookie member',
    '-52': 'cart',
    '-45': 'credit website',
    '-32': 'add edited images liked log readers',
    '-41': 'browser',
    '-35': 'disabled kids llc loading store trademark',
    '-57': 'consent rights ©',
    '-68': 'please',
    '-42': 'commission necessary registered',
    '-49': 'copyright',
    '-46': 'inbox viewed',
    '-43': 'trademarks visitors',
    '-74': 'cookies',
  },
  headings: {
    '2': 'adventure any automate between big built decisions fix following function home introducing match overall plan really scale search searches',
    '3': 'based diy documentation easy enhance experience experts found gap ii income possible requirements style trusted upgrade why',
    '4': 'ahead air an are but consider hard innovation light meal much other planning ready secure software store things to while',
    '5': '0 again compare comprehensive decision examples flexible going jobs master questions r senior streaming tax trust weight',
    '6': '% apps blog brand clothing consulting frequently hiring inspired instagram issue keyboard large leadership man paid property question something spring step them two ultra understanding x',
    '7': 'artificial changing client details difference drive enterprise framework free functional if included investment makes manager may need outdoor plans services size their want watch',
    '8': 'amazon api before compliance deliver depth e expertise further heart i international lab level list national some started supply team time type under usa when',
    '9': 'and custom demand each fitness flexibility general hub marketing member offer power starter statistics study way who',
    '10': 'as beauty change does don era give ideas knowledge members post potential process programs projects quick reports returns revenue top tutoring',
    '11': '# a additional analysis boost clear do down education g garden is kids learn look models no or q record super than track water …',
    '12': 'art asked business capabilities color d every form gaming government intelligence less living make methods organization point powered pro professional security smarter state story stress testing that up week',
    '13': '& : all cameras career coffee college creating design feature file first house increase lead life managing mental north order overview san setting simple starting storage strong takeaways uses wellness',
    '14': 'accounting certified credit driving efficiency facebook focus have instructions live off office response science setup smart stack standard support tracking work worth',
    '15': '( benefits commerce different end essential financial growth hire hotel monitoring online optimization performance practice seo solution still sustainability thanks thoughts tools',
    '16': ') advanced affordable agents area audio blockchain collection corporate create for glass instead it medium music phase practical recommended success t technologies will —',
    '17': 'away budget build challenges data direct expect game has healthcare k loop made market medical platform pros risk server shopping understand view',
    '18': 'agentic assisted cases changes comparing comparison driven governance here key link multi multiple over product protect public school sleep small source tested',
    '19': 'actually another bad beyond camera chain coding cons ease events full gear green ingredients know materials n name natural net selection shows skills studio tech',
    '20': 'building certifications employees go google journey moving own picks private problems roi s steps trip u university useful website workforce',
    '21': 'approach best deep developer infrastructure l march mission move my podcasts price rise role self specs system york',
    '22': '* advice be certification concepts construction edge environment foundation importance leading mean modern native plus providers resource short show the visual',
    '23': '- actions agent b early event finance global hybrid in install just major play policies prices room safety savings students taking travel video',
    '24': 'avoid compact face field high low model not operations options rules speed task text th yourself',
    '25': 'america automation available capital category choosing could food history impact item matter openai required sales start tasks technology tests train',
    '26': 'age architecture audit basics chat climate companies description experiences image meta number organic practices rates teams virtual years',
    '27': 'camping cover europe getting gym h installation ll making people schedule series tool traditional used web',
    '28': 'background city coverage effective engine forms gain healthy interactive microsoft p park program python replace reporting set space technical trends',
    '29': 'beginners east expert hardware preparation should sustainable they vs',
    '30': 'always basic businesses collaboration control electrical furniture keyword local panel systems templates tips v working',
    '31': 'bring choose cross development engagement group health how hr leverage research through',
    '32': 'battery cloud code components context goals machines spaces test version',
    '33': 'line maintenance needs project status –',
    '34': 'application aws beginner common human methodology middle what zero',
    '35': 'electric plant workout works',
    '36': 'advantage analytics car example faq features final',
    '37': 'c equipment learned real',
    '38': 'platforms where',
    '39': 'ai matters types',
    '40': 'mobile',
    '41': 'box considerations lessons',
    '42': 'configuration',
    '43': 'management',
    '45': '_ introduction',
    '48': 'training',
    '50': 'using',
    '52': 'conclusion',
    '-17': 'about back call classic keep kit manage reading serve studies table targeting thank these was we',
    '-3': 'action at by careers complete digital during email everything four ground higher insurance many material meet of protection pull quality reality recommend reduce right season sets shape take white women',
    '-26': 'contents miss phone recent sound stay think this',
    '-19': 'categories checklist clients content ensure improve inbox limited out purpose',
    '-9': 'creative info inspiration nutrition single three',
    '-11':
      'answer develop feedback generation images law more notes place productivity strategic switch trending with year yet',
    '-4': 'affect better com core current customer day enjoy executive fast front great guide important machine re solar turn tv update use',
    '-14':
      'brown california children choices days even language latest leave measure most o open part pick provider updated',
    '-2': '+ after been designed energy factors faqs fees github kitchen location offers option page partner person term',
    '-31': 'cookies read ®',
    '-15': 'case daily fit from like together unlock user written',
    '-7': 'advertising inside looking opportunities pack popular premium pricing report social ultimate workflows your',
    '-18': 'add culture growing hot hours information last m on please posts updates well workspace',
    '-32': 'join love',
    '-22': 'can comment finding follow grow payment pc provide see ways',
    '-21': 'download everyone happy help now personal policy select',
    '-13': 'co community featured items note references ring',
    '-12': '/ activity comfort connected country legal must necessary news perfect settings ship terms without',
    '-29': 'article get menu talk',
    '-16': 'areas being find helpful its let our partners range there',
    '-57': 'sign',
    '-39': 'links us',
    '-5': 'across actionable answers blue developers edition engineering far friendly guides insights lifestyle lower media red request today urban value ve w wall which',
    '-44': 'author footer related',
    '-28': 'customers family share winter',
    '-20': 'also around cookie often you',
    '-10': 'access audience company deals exclusive f learning london main mind money one reach resources save',
    '-62': 'newsletter',
    '-24': 'next preferences so sources stories',
    '-6': 'account apply browse check essentials explore industry issues only problem recommendations remote run safe special',
    '-30': 'become pay products say shipping touch viewed',
    '-27': 'breadcrumb contact filter stand |',
    '-41': 'network reviews',
    '-8': 'average class costs dark discover drop feel headphones results session spotlight student too users',
    '-35': 'comments connect reply topics',
    '-34': 'holiday',
    '-23': 'articles buying industries month navigation',
    '-25': 'apple exchange might review',
    '-43': 'privacy',
    '-33': 'tags welcome',
    '-36': 'log',
    '-48': 'subscribe',
    '-40': 'cart',
  },
  content: {
    centres: [
      0.065, 0.0634, 0.0806, 0.0147, 0.0641, 0.0403, 0.0159, 0.0374, 0.219, 0.0139, 0.00676, 0.0251, 0.00864, 0.000798,
      0.0327, 0.0948, 0.315, 0.134, 0.0507, 0.0592, 0.0271, 0.0204, 0.00921, 0.0449, 0.0534, 0.0096, 0.0571, 0.245,
      0.115, 0.0471, 0.0163, 0.0102, 0.0564, 0.0925, 0.00152, 0.0561, 0.0165, 4.21, 0.211, 0.00635, 0.101, 0.0165,
      0.00516, 0.352, 0.245, 0.0266, 0.0148, 0.698, 0.62, 0.0309, 0.00555, 0.0115, 0.322, 0.157, 0.0898, 0.051, 0.164,
      0.882, 0.293, 0.157, 0.148, 0.00693, 0.0483, 0.0344, 0.0271, 0.0667, 0.00351, 0.0308, 0.0305, -0.467, -0.527,
      0.443, 0.145, 1.85, 1.74, 2.57, 4.15, 0.221, 0.167, 3.4, 0.214, 0.125, 0.0697, 3.39, 0.22, 0.106, 0.0596, 6.09,
      3.99, 0.234, 0.351, 0.181, 0.113, 0.137, 0.111, 0.0619, 0.101, -0.223, 1.18, 0.0464, 0.0667, 0.136, 7.05, 3.89,
      0.235, 0.364, 0.282, 0.179, 0.182, 0.0779, -0.0543, 0.106, -0.226, 1.13, 0.055, 0.0671, 0.186, 6.58, 4.31, 0.22,
      0.403, 0.155, 0.158, 0.155, 0.173, 0.135, 0.0956, -0.0584, 1.35, 0.046, 0.0665, 0.137, 8.36, 4.1, 0.198, 0.434,
      0.438, 0.213, 0.2, 0.122, -0.00486, 0.0968, -0.119, 0.9, 0.0537, 0.0697, 0.189, 1.35, 3.91, 0.174, 0.318, 0.194,
      0.365, 0.321, 6.91, 0.128, 3.96, 2.43, 0.598, 0.628, 1.38, 0.841, 0.31, 1.24, 0.196, 0.0828, 1.25, 0.0715, 0.0228,
      0.124, 0.158, 8.34, 0.422, 0.5, 0.675, 0.039, 1.36, 0.122, 0.0531, 0.0686, 0.0595, 0.0254, 0.272, 0.0688, 0.0849,
      0.0279, 0.153, 0.715, 1.09, 0.164, 0.505, 0.28, 0.125, 0.656, 0.0771, 0.0828, 0.379, 1.02, 0.166,
    ],
    scales: [
      6.67, 6.25, 4.93, 6.67, 5.64, 6.63, 6.67, 6.46, 3.24, 6.67, 6.67, 6.67, 6.67, 6.67, 6.67, 4.48, 3.46, 3.72, 5.76,
      5.81, 6.67, 6.67, 6.67, 6.48, 5.78, 6.67, 5.86, 3.69, 4.22, 5.96, 6.67, 6.67, 5.52, 4.75, 6.67, 5.35, 6.67, 0.665,
      3.36, 6.67, 4.39, 6.67, 6.67, 1.64, 5.23, 6.67, 6.67, 1.32, 1.21, 5.67, 6.67, 6.67, 2.89, 1.69, 6.67, 6.67, 2.07,
      2.11, 2.92, 3.44, 3.52, 6.67, 5.67, 5.63, 5.15, 3.97, 6.67, 4.57, 4.68, 0.855, 2.49, 3.53, 1.57, 2.59, 0.889,
      0.743, 0.719, 3.26, 4.79, 0.769, 3.35, 3.76, 1.9, 0.747, 3.33, 4.01, 1.87, 0.515, 0.868, 3.48, 3.26, 3.82, 2.72,
      2.23, 2.32, 1.89, 4.9, 2.09, 1.41, 4.34, 6.67, 3.49, 0.541, 0.991, 3.74, 3.51, 3.32, 2.66, 2.33, 2.75, 1.95, 5.29,
      2.18, 1.49, 4.54, 6.67, 3.61, 0.842, 0.743, 3.67, 3.39, 4.21, 2.74, 2.53, 2.09, 1.74, 5.45, 1.62, 1.02, 5.16,
      6.67, 3.78, 0.994, 0.967, 4.38, 4.1, 3.63, 2.95, 2.75, 2.84, 1.81, 6.64, 2.64, 2.25, 6.06, 6.67, 4.58, 0.904,
      0.32, 3.81, 1.44, 4.1, 4.83, 3.97, 0.381, 3.72, 0.709, 0.577, 6.67, 6.57, 0.465, 0.602, 2.9, 1.16, 3.2, 4.45,
      0.703, 4.89, 2.59, 2.58, 2.12, 0.694, 5.79, 5.29, 6.67, 6.26, 1.46, 3.79, 5.42, 4.83, 5.15, 6.67, 2.96, 4.83, 4.4,
      6.67, 3.48, 1.03, 0.947, 2.12, 1.4, 1.74, 2.87, 1.4, 3.98, 4.49, 1.84, 0.698, 1.63,
    ],
    hidden: [
      [
        -44, -48, 102, 51, -62, -81, -6, 80, -6, -113, -3, -21, -54, 37, -56, 2, -151, 35, -20, -85, 20, 40, 113, 4, 74,
        8, -40, -30, -41, -30, -101, 63,
      ],
      [
        39, -19, -9, -48, -161, -66, -31, 18, 11, -75, -30, -16, -11, -89, 74, -109, -40, 41, 84, -15, 91, -2, 62, 11,
        57, 51, 11, -32, 41, -47, 34, 67,
      ],
      [
        44, 120, -29, -109, 92, -26, -31, 1, 54, 90, -25, -20, 118, -86, 15, 72, 136, -2, -71, 29, 131, 147, -6, 96,
        -15, 112, 39, 36, -18, -87, -83, 4,
      ],
      [
        -141, 128, 54, -17, 120, 114, -6, 76, 44, 205, -41, -135, 38, -97, 11, 52, 110, -73, -10, -55, 32, 8, -65, 41,
        -9, -96, 40, 58, -144, -185, -185, 2,
      ],
      [
        -18, 68, -83, -98, 72, -77, -84, -38, 34, 51, 20, 5, -12, -17, 21, 64, 81, -44, 23, 38, 104, 34, -26, -72, -43,
        57, -43, -79, -47, -173, 40, -37,
      ],
      [
        -88, -57, -84, -92, 107, 40, -87, -131, -26, 224, -137, -90, 108, -31, -80, 137, 95, 202, -39, -112, 53, 70,
        -81, -11, 172, -129, 0, -54, -97, -111, 30, -63,
      ],
      [
        36, 60, 55, -64, 17, -76, 134, 5, 43, -18, -129, -222, 29, -227, -79, 27, 116, 93, 40, 31, 55, 113, -11, -6, 45,
        85, 2, -26, 23, -66, -66, 3,
      ],
      [
        -50, 149, 0, -1, -68, -119, 70, -28, -33, -73, -87, -133, 77, -129, -170, -59, 38, -14, 19, -49, 54, 91, 72, 4,
        -63, 133, 14, 1, -117, -176, -118, 34,
      ],
      [
        -54, 55, 36, 99, -32, -9, 62, -77, -50, 54, 150, 127, 37, -47, 21, -7, 136, -92, -111, 45, -74, 146, 31, 149,
        -8, 34, -67, -82, -21, 6, -14, -60,
      ],
      [
        -10, 45, -5, -79, -4, -114, -119, -10, -73, 74, 40, 66, -50, 128, 41, 48, 123, 1, 7, 93, 50, 23, -37, -91, 11,
        -4, -215, -50, -38, -155, 38, 6,
      ],
      [
        -70, -39, 39, 35, -248, -191, 24, 75, 72, -147, 97, 36, 32, 141, -69, 45, 120, 67, -4, 118, 124, 9, -49, -129,
        13, 48, -104, -128, -96, -45, -24, -125,
      ],
      [
        -70, -96, 1, -106, 64, 10, -58, -50, 13, -101, -86, 0, -37, 93, -61, -44, -108, 83, -12, -48, -19, 21, 9, -77,
        115, -34, -7, 30, -17, -12, 1, -18,
      ],
      [
        -163, 12, -209, -80, 52, 26, -139, -194, 27, -26, -85, -20, -56, -26, -170, -70, -92, 134, -120, -78, -29, -29,
        -8, -37, 75, -29, 45, 78, -164, -1, -16, -6,
      ],
      [
        -4, 124, -28, -50, 84, 123, -24, -45, 104, -8, -47, 32, 47, -34, 12, 82, 134, -42, 27, -6, 106, -15, 93, 69, 47,
        132, 72, 108, 1, 0, -19, 118,
      ],
      [
        -11, -11, 41, 62, 131, 42, 75, -106, -30, -103, 59, 115, -27, -167, 67, -45, 19, -82, -47, -71, -91, -154, 151,
        54, -46, 108, -96, 41, -56, -40, -162, 118,
      ],
      [
        -30, 137, -20, 102, -112, -95, 26, 103, 73, 78, -34, -149, 52, 63, -58, 37, 112, -56, 109, -218, 77, 154, -4, 9,
        -73, 97, -68, -11, -86, 81, 23, 59,
      ],
      [
        -5, 7, -14, -60, -113, -163, -39, -3, -4, -190, -45, -128, 75, -57, -26, -45, -109, -57, 37, -129, 52, 19, 82,
        41, -49, 10, -102, -18, -27, 78, 56, 115,
      ],
      [
        -4, 88, 5, -24, 157, 28, -31, 46, 121, 41, 45, -27, 68, 38, 6, 46, 86, -14, 14, 56, 52, 106, -101, 57, -65, 67,
        30, 42, -17, -80, 0, -48,
      ],
      [
        1, 8, -23, 16, 23, 36, -38, 18, 24, 55, -84, -47, 57, 101, 17, 64, 26, 99, -74, -66, 57, 35, 0, 10, 48, -112,
        12, -22, -26, -9, 10, 41,
      ],
      [
        0, 39, 143, 59, 20, -25, -43, 73, -4, -82, -14, 54, -10, -39, 70, -59, 5, -58, -118, 2, 44, 28, 39, -35, -112,
        92, 56, 104, -29, -111, -211, 85,
      ],
      [
        -9, -51, -263, -247, 25, 13, -162, -340, -86, 132, -329, -277, -83, -268, 47, 28, -85, 14, -55, -294, -45, 7,
        -85, -25, 13, -5, 59, 29, 12, 26, -9, -63,
      ],
      [
        -37, -6, 29, -32, -90, -5, 0, 33, 63, -15, -149, -78, 77, 131, -39, 34, 123, 127, 15, -101, 99, 140, 45, 14,
        142, -50, 31, 74, 52, 23, -6, 59,
      ],
      [
        -74, 17, -57, -42, 12, -2, -89, -57, 65, -21, -158, -162, 11, -94, -30, 31, -44, 129, -10, -138, 111, -16, 131,
        5, 108, 50, 9, 23, -88, -71, -90, 122,
      ],
      [
        22, 119, -21, 84, 79, 101, -31, 92, 80, 72, 23, -65, -94, 45, -117, 19, 70, 40, 67, -111, -40, -60, -9, 62,
        -115, 15, -4, 5, -119, -29, -83, 137,
      ],
      [
        -44, 1, -138, -11, 105, 47, -161, 19, -83, 126, 2, -101, 73, -79, -56, 45, 120, 54, -51, -53, 92, 79, 29, -29,
        53, 25, -13, -8, -105, -217, -53, 52,
      ],
      [
        -145, -82, -129, -14, 52, 57, -68, -146, -75, 19, -71, -82, -4, -166, -122, -39, -97, 137, 53, -83, -83, -28,
        -10, 7, 66, -21, 54, 23, -75, -127, 17, 32,
      ],
      [
        -11, -134, -130, -52, -53, 23, -18, -133, -39, 2, -77, 7, -65, 48, 16, 19, -27, -117, -81, -26, 2, -48, 0, 64,
        -73, -18, -12, -9, 54, -31, 25, 65,
      ],
      [
        -51, 6, -23, 85, 16, 18, 72, -46, -140, -42, 12, -20, 4, -66, 23, -61, 43, -20, 0, -168, -67, 13, 107, 35, 62,
        -32, -86, -119, -41, 110, -81, 21,
      ],
      [
        -61, -61, 21, -49, -40, -47, -99, -31, -51, -130, -3, -77, 64, -112, -90, -172, -86, 48, 35, 25, 32, 58, -84, 8,
        54, -54, 18, -1, -116, -69, 59, -39,
      ],
      [
        55, 82, 3, -13, -53, -74, -17, 68, -14, -130, 63, -21, 24, 24, 56, -41, -47, -25, -100, 24, 31, 71, -16, 2, -11,
        2, -35, -51, 34, -12, -60, 10,
      ],
      [
        41, -75, -7, -59, 13, 13, -148, -14, -28, -78, 61, 13, 74, -92, 27, 79, 81, 61, 66, -54, 84, 69, -89, -49, 72,
        -63, -75, -14, 81, 81, 45, -52,
      ],
      [
        -2, 4, 44, 20, 67, -1, 49, -21, -12, 9, 69, 21, -3, -28, -13, -16, 24, -22, 15, 136, 32, 52, 0, 1, 31, 43, -9,
        11, 57, -59, 0, 32,
      ],
      [
        -174, -79, -80, 142, -42, -71, 122, -136, 32, -89, 23, 61, -27, -55, -129, -6, -33, 70, -151, -118, 31, -32,
        -83, -91, -13, -158, -85, -101, -199, 76, -86, -16,
      ],
      [
        18, -45, -17, -73, -6, 0, 32, -115, 8, -46, -83, -66, -2, -124, 37, 24, 48, -88, 81, -10, -70, 11, 56, 57, -28,
        31, 62, -9, -6, -31, 101, 11,
      ],
      [
        -12, 31, -86, -26, 71, -39, -89, -36, 46, -57, 51, -12, 20, -106, -25, -23, 32, 70, -20, -5, -11, -6, 113, -16,
        64, 55, 2, -11, -30, -100, -34, 96,
      ],
      [
        1, -25, -6, -117, -30, -4, -144, -46, -41, -127, -31, -49, 59, 52, -32, -62, -17, 35, 3, -24, 8, 10, 16, 8, 37,
        -25, -63, -112, 26, 27, 13, -38,
      ],
      [
        -17, -39, -82, -37, 84, -159, -144, 12, -65, -134, -66, -104, 15, 139, -122, 54, -69, 94, 65, -7, 27, 73, -33,
        -40, 38, 3, -92, -121, -84, -19, 50, -85,
      ],
      [
        6, -70, 13, -18, 42, 10, -22, 24, -53, 24, -55, -29, 36, 116, -12, 74, 6, 45, 45, -10, 28, -60, 0, -54, 89,
        -129, -37, -143, 21, 74, 48, 10,
      ],
      [
        -108, 63, -8, 7, 14, -34, -59, -38, 38, -46, -67, -31, 14, 39, -70, -47, -44, 68, 26, -70, -39, 8, 57, -26, -23,
        -13, 6, 19, 3, -11, 36, 33,
      ],
      [
        -90, 40, -134, 14, -18, -34, -26, -2, 48, -28, 21, 0, -15, 0, -74, -15, 37, -38, 35, -28, -5, -9, 4, 0, -32, 42,
        33, 25, -99, 4, -48, -17,
      ],
      [
        -168, 55, -105, 14, 10, -27, -77, -83, -24, 1, -73, -43, -39, -3, -85, -22, -51, 36, 17, -149, -148, -23, 6,
        -24, -65, 4, -28, 14, -38, -56, 31, 16,
      ],
      [
        -37, -12, -47, 24, -93, -16, 6, -8, 11, 36, 66, 57, -30, -44, -67, -25, -80, -30, -43, 35, -81, -28, -17, -10,
        -12, -70, 42, 39, -70, 7, -36, -38,
      ],
      [
        -17, -17, -101, -52, -51, -13, -49, 14, -16, -11, -5, 7, 45, -4, -7, 5, -64, -19, -5, -79, -177, 38, -3, 17,
        -127, -57, 6, -41, -30, -16, -62, 4,
      ],
      [
        -65, 107, -73, -7, 11, 35, -45, -68, 110, 53, -69, -13, 61, 2, -50, -34, 73, -32, 31, 19, -107, 34, 93, -3, -98,
        25, 57, 54, 66, 22, 31, 64,
      ],
      [
        -77, -66, -16, -89, 27, 44, -26, -111, -24, -57, 12, 29, 16, 20, -74, 4, -94, 43, -61, -32, -77, 9, -18, -8, 2,
        -99, 73, 2, -81, -9, -19, -30,
      ],
      [
        -119, -67, -73, -38, -61, -68, -152, -61, 0, 52, -16, -66, 7, -27, -42, -53, -7, 5, -132, -14, -36, 98, -102,
        -117, -18, 36, -24, -46, -97, -90, -40, -99,
      ],
      [
        -55, -21, -90, -112, 73, -131, -57, -196, -40, 19, -56, -12, -26, -50, -70, 12, -31, -14, -194, 5, -17, 32, -44,
        -55, 7, 61, -1, -26, -73, -157, 35, -127,
      ],
      [
        -6, -27, 25, -45, 16, -96, -25, -25, -117, 0, -105, -61, 56, 56, 4, 74, 8, 57, 23, 34, 28, 53, 64, 19, 66, -67,
        -88, -139, 18, 25, 26, 22,
      ],
      [
        -12, -49, 22, -9, 9, -24, -53, 10, -92, -27, -48, -36, 32, 54, 16, 59, 30, 24, 21, 17, 18, 5, 32, -41, 32, -42,
        -101, -153, 10, 38, -11, 67,
      ],
      [
        -15, 28, -6, -41, -25, 35, -8, -28, 38, 25, -9, 3, -33, 43, -15, 24, 67, -33, 42, 14, -23, -29, 31, -25, 1, 45,
        -18, -96, -23, 15, 49, 14,
      ],
      [
        24, 83, 31, -14, 47, -60, 40, 19, -70, -20, 24, 26, 87, 1, 0, -31, 7, -33, -19, 24, 21, 128, 80, 32, 113, 51,
        51, -16, 48, -52, 13, 63,
      ],
      [
        23, -25, -2, -7, -44, -1, 41, 84, 2, -3, 48, 35, 31, -9, 24, 39, 13, -89, 21, 31, 26, 7, 13, 10, -38, -5, -39,
        18, 19, 56, 6, 3,
      ],
      [
        57, 10, 5, 80, -60, 84, 27, 113, -27, 67, -26, -26, 18, 96, 44, 41, -45, -49, 121, -10, -17, -10, -65, 93, -101,
        -23, 18, -7, 53, 125, 35, 2,
      ],
      [
        78, -32, 29, -41, -8, -38, -3, 40, -69, -9, -28, 1, 20, 68, 55, 54, -8, -10, 44, 40, 17, 28, -67, 46, 101, -7,
        -56, -151, 45, 51, 32, -85,
      ],
      [
        -14, -46, -7, 39, 69, -47, -10, 11, 96, -42, 33, -16, 8, -40, -16, -138, 34, -30, -37, -6, -145, 23, -41, -69,
        31, 86, 26, 14, 2, 24, -48, -90,
      ],
      [
        -3, -140, 54, 33, -71, -156, 54, 116, 50, -11, -9, -103, -1, 38, -20, -20, 25, 67, -23, -133, -46, -13, -23,
        -38, 13, -100, -72, -131, 65, 86, -66, -97,
      ],
      [
        -136, -14, -134, -163, -35, -10, -103, -211, 27, -60, 14, 24, 21, -75, 32, 76, -42, 68, -173, 32, 71, 15, 46,
        -35, 96, 29, -45, -43, -168, -257, -100, 15,
      ],
      [
        -90, 23, -110, -127, -22, 23, -78, -100, 3, -17, -10, 3, -30, -22, 12, -28, 15, 41, -71, 25, -19, 27, -3, -20,
        66, 26, -24, 16, -102, -137, -92, -15,
      ],
      [
        -9, 38, 22, -45, -89, 11, -9, 70, 31, 28, 73, -47, -29, 89, -44, -2, -67, 29, 7, 7, -10, -3, 38, 17, -50, -57,
        51, 17, 39, 3, -38, 64,
      ],
      [
        24, 51, 58, 96, 37, 74, 68, -35, 4, 80, 80, 86, 75, -102, 59, -7, 78, -66, -67, 37, 9, 138, -27, 70, -31, 29,
        -51, -25, 25, 41, -6, -24,
      ],
      [
        12, -27, -54, -11, -39, 12, -16, -41, 50, -83, -223, -78, 19, 60, -35, -86, -30, -16, 6, -68, -49, -19, 11, -5,
        25, 38, 62, 103, -46, 37, 22, 37,
      ],
      [
        -33, -109, -27, -20, 36, -199, -15, -149, -109, -121, -93, 33, -47, -75, 27, 36, -109, 16, -62, -13, -66, -116,
        66, -105, 3, -41, -223, -238, -5, -133, 87, 13,
      ],
      [
        -40, -93, -53, 8, -41, 20, -3, 15, -38, 19, 14, 23, 14, 32, -48, 12, 21, -101, 47, 31, 53, -17, -39, 28, 53, -4,
        -11, -37, -9, -34, 36, -33,
      ],
      [
        -3, -71, 4, 5, -81, -59, -16, 16, -22, 22, 26, 33, 2, -69, 22, 26, 15, -90, -13, 63, 41, -53, 34, 39, -10, 10,
        5, -26, -29, -33, -13, 26,
      ],
      [
        41, -38, 12, -21, -79, -80, 68, -36, 53, 39, -13, 8, 38, -19, 10, 32, 49, -6, 54, 2, 37, 73, -17, -52, -63, -11,
        -38, -51, 43, 1, 107, 26,
      ],
      [
        -3, 59, 49, -22, -20, -29, -117, 65, 27, -54, -61, -202, -58, 11, -193, -89, -16, 51, 69, -52, -11, -14, 6, -52,
        9, 20, 15, 24, -90, -16, 22, 0,
      ],
      [
        -6, 16, -69, -47, -29, -83, -77, -37, -51, -67, -35, -39, 60, -83, -20, -54, -34, 30, 24, -32, 15, -21, 69, -21,
        -11, -33, -79, -93, -9, -6, 48, 58,
      ],
      [
        65, 40, -123, -41, 83, -40, 46, -11, -1, -25, -57, -43, 18, -4, 53, 50, -111, -118, 64, 14, 28, 30, -37, -62,
        -36, 74, -46, 34, 25, -2, 54, -107,
      ],
      [
        -28, -42, -44, -133, 66, 21, -40, -113, -33, 19, -64, -1, 35, -5, -49, 63, -98, 42, -53, 29, 45, 15, -129, 60,
        60, -15, 18, -51, -70, -15, 39, -54,
      ],
      [
        14, -14, -26, -26, -98, -95, 38, -64, -59, -251, 34, 70, -66, -1, 77, -104, -117, -39, 55, 40, -11, -179, 47,
        -111, -148, -42, -108, -105, 65, 84, 157, 99,
      ],
      [
        147, 18, 46, -51, -205, -170, 39, -13, -83, -369, 15, 68, 15, -21, 97, -168, -133, -52, 90, 87, -14, -190, 53,
        -87, -143, -62, -122, -141, 114, 139, 214, 105,
      ],
      [
        -21, 1, 26, -23, -98, -49, 27, 55, -14, 63, 91, 52, -47, 40, 36, 28, -9, -45, -33, -32, 28, 6, 12, 32, -79, -80,
        -13, -29, 8, 23, -102, 50,
      ],
      [
        75, -15, 63, -13, -210, -52, 61, 59, -32, 25, 110, 69, 44, -20, 91, 61, -8, -25, -2, 49, 103, 43, 80, 125, -72,
        -125, -29, -82, 147, 116, 12, 114,
      ],
      [
        0, 54, 5, -80, -134, -164, 7, -124, -94, -46, -40, 19, -6, -46, 3, -51, 58, -42, -26, -1, 158, 157, -115, -84,
        -31, 26, -134, -70, 5, 13, -51, -50,
      ],
      [
        95, -20, 90, -45, -30, -168, 122, 9, 34, 107, 48, 86, 30, 7, 107, 40, 106, 2, -77, 83, 20, 97, 4, -18, -26, 63,
        -51, 37, 61, 2, -83, -34,
      ],
      [
        110, -60, 10, -83, -57, -122, -4, -16, -30, 183, -31, 23, -22, 136, 84, -72, 81, -72, 87, 94, 32, 152, -190, 12,
        -59, 55, -65, -39, 86, 32, 124, -148,
      ],
      [
        -19, -54, 2, -38, 83, 10, -36, -24, -59, 17, -69, -54, 50, 102, -11, 69, -2, 82, 35, -16, 33, -53, -22, -96, 55,
        -95, -51, -139, 15, 54, 29, 0,
      ],
      [
        -49, 55, -5, -28, 50, -29, -71, -30, 40, -53, -55, -13, 35, 63, -38, -54, -34, 30, 39, -23, -49, -5, 29, -11, 7,
        -25, -10, 16, 14, -2, 54, -9,
      ],
      [
        115, -66, 83, -49, 10, -16, -16, 80, -59, 146, 4, 4, 7, 90, 72, 9, -71, 55, 195, 78, 22, 0, -64, -22, 28, -53,
        -5, -31, 33, 57, 79, -41,
      ],
      [
        26, -24, 1, 95, -3, -70, 103, -4, -12, 3, 30, -6, 58, -40, 29, 11, -15, 57, -7, -53, 11, 32, 35, -37, -68, -25,
        -15, 18, 38, 62, 2, 33,
      ],
      [
        -44, 2, -58, -3, 35, 23, -101, -9, -40, -28, -94, -74, 2, 99, -52, -33, -39, -66, 12, -67, -115, -3, -20, 66,
        -51, -64, 52, 23, -38, 44, -24, -40,
      ],
      [
        -60, -62, -6, -8, -79, 3, 7, 47, -20, -70, -27, -17, 28, 132, -72, -24, -16, -31, 44, 25, 17, -53, 12, 53, -49,
        37, 22, 2, -64, -53, 1, 18,
      ],
      [
        -25, -31, -1, 43, 32, -74, 26, 19, 24, -35, 8, -3, 7, -17, 13, 30, -35, 53, -3, -32, -24, -71, 18, -49, -45,
        -15, -31, 11, -10, -11, 17, 41,
      ],
      [
        -21, -77, -31, 1, 3, -10, 49, 3, -52, 39, 43, 21, -27, 27, -33, 12, -8, 75, -7, -18, 33, -2, -67, -38, 49, 3,
        -21, -64, 9, 6, 25, -41,
      ],
      [
        -22, 69, 22, 18, -9, -4, 66, -34, 44, -57, -81, -55, 11, -29, 29, -55, 19, -41, 9, -89, -59, 63, 59, 100, -32,
        35, 45, 58, 6, 18, 16, 16,
      ],
      [
        0, -23, 23, 1, -214, -117, -26, 28, 49, -76, -32, -16, 14, 2, -4, -85, -55, 40, 34, -20, 24, -17, 36, -29, -81,
        33, 40, 55, 4, -70, -50, 48,
      ],
      [
        35, 14, -47, 32, 61, -46, 12, 37, -28, 18, 42, -7, -70, -35, 34, 4, 24, 47, 23, 19, 45, -6, -15, -92, 41, 20,
        -88, -51, 24, 11, -48, -22,
      ],
      [
        61, 12, 24, -21, 22, -51, 90, 18, 45, 30, 7, 27, 38, 22, 41, 19, 45, 41, 3, 21, 17, 37, -2, -96, -16, 65, -42,
        4, 46, 44, -44, -39,
      ],
      [
        -9, -39, -17, -9, -21, 3, -7, -4, -40, 17, -62, -29, 30, 78, -19, 28, -3, 55, 40, -28, 53, 22, -21, -66, 37,
        -35, -12, -89, 25, 31, 11, 2,
      ],
      [
        -66, 12, 3, 17, 58, 25, -33, -22, 29, -11, -83, -14, 7, 91, -66, -11, -7, -10, -11, -62, -51, -17, 34, 62, 29,
        11, 60, 36, 4, 28, 28, -28,
      ],
      [
        -14, -32, -60, -33, 14, 16, 18, -16, 13, 37, -22, -47, -35, 33, -29, 19, -44, 34, 34, -48, 1, -67, -8, -41, -14,
        -4, 0, -24, 2, 35, 48, 47,
      ],
      [
        54, 29, 6, -117, 105, 15, 12, -2, 39, 27, 1, 2, -28, 44, 10, -51, 53, 5, 15, 55, -32, -5, -14, -125, -3, 89,
        -11, 57, 6, 19, 31, -34,
      ],
      [
        47, 31, -15, -48, -8, -65, -43, -42, 3, -145, -34, -52, -43, -33, -8, 18, -3, 86, 4, 1, 44, 80, 48, 2, 20, 22,
        -17, 7, 41, 10, -16, 15,
      ],
      [
        16, 29, 63, -110, -32, 5, 14, -92, -57, -13, -71, -60, -6, -23, -87, 25, 0, 56, 23, -2, 110, -16, -49, 0, 4,
        -33, -34, -79, -27, -44, 7, 28,
      ],
      [
        28, -3, -27, 44, -9, -89, 22, 14, -7, -60, -20, -16, -33, -2, 22, -34, -54, 34, -7, -12, -28, 5, -21, -33, -3,
        26, -24, -57, 49, 32, -7, -58,
      ],
      [
        78, -19, -3, -4, -4, 30, -3, 20, 77, -18, -52, -53, -39, -27, 24, 0, -38, 90, 73, -21, -26, -21, -19, 50, -2,
        -12, 38, 68, 68, 40, 18, -35,
      ],
      [
        -64, -74, -62, -57, -10, -4, -71, -130, 93, -55, -78, 30, -39, -6, 4, 97, -27, 15, -44, 26, 89, -57, 50, -37,
        76, 57, -31, -44, -99, -81, -11, 5,
      ],
      [
        77, 140, -18, -89, -6, -112, 2, -159, -29, -148, -17, 68, 28, -171, 119, -68, 20, 16, 62, 52, 109, -69, 4, -101,
        -37, 64, -131, -91, 50, -50, 14, 83,
      ],
      [
        -25, -9, -3, -49, -56, -15, -103, 31, -63, -87, 14, 29, -29, 122, -91, 21, 8, 95, -34, 33, 35, -29, -12, -13,
        67, -27, 0, -20, 25, 18, 47, 28,
      ],
      [
        -14, 30, 66, -72, -23, -90, 19, -26, 35, -33, -26, 63, -45, 56, 12, -26, 89, 51, 2, -3, -24, -20, 47, -23, 40,
        49, -66, -85, -35, 30, 20, 33,
      ],
      [
        4, -21, -60, 63, -37, -132, 18, 31, 123, -95, 69, -12, -8, -34, 43, -267, 34, -3, 15, -4, -294, 40, 23, -25,
        -32, 50, 11, 34, 16, 82, -34, -45,
      ],
      [
        -60, -63, -53, -11, -47, -1, -61, 27, 35, -71, 17, -43, 2, 10, -80, 1, 39, -23, 61, -44, 9, -52, 2, 39, 10, -3,
        41, 35, -62, -36, 35, -1,
      ],
      [
        11, 18, 3, 4, -8, -25, 17, 35, 22, 4, 29, 36, -4, 67, -4, 40, 30, 86, -75, 38, 45, -39, -8, -125, 39, 20, -30,
        9, 49, 6, -56, -10,
      ],
      [
        -50, -46, -22, 1, -48, -40, -60, -49, -3, -31, -63, -41, 15, 77, -65, 30, -2, 95, 12, -50, 73, 39, -68, -95, 60,
        -20, -22, -89, -21, -9, 29, -45,
      ],
      [
        -2, 18, 28, 34, 40, 47, -15, 64, 20, 11, -70, -20, 73, 92, -47, -66, 18, -73, 3, -50, -55, 40, 29, 81, -5, -13,
        68, 37, 29, 104, 57, -9,
      ],
      [
        -14, -12, -36, 12, -12, -17, 7, -15, -1, -28, -6, -12, -31, 29, -11, 35, -55, 70, -5, -43, 18, -9, 4, -25, 27,
        30, -39, -43, 2, 10, 30, 31,
      ],
      [
        50, 43, 27, -6, 102, 43, 48, 94, 46, -5, 81, 33, -32, 12, 0, 7, 22, 53, 14, 80, -37, -77, -50, -149, 9, 24, 9,
        59, 30, -36, -29, -30,
      ],
      [
        47, 19, 4, -51, -45, -31, -54, 55, -61, -85, -22, -119, 26, 2, -3, -97, -8, -22, 33, -70, -30, -15, 67, 24, 2,
        9, -5, 9, 30, 51, 20, 45,
      ],
      [
        72, 30, 76, -149, -11, 64, 45, -40, -29, 16, -65, -27, 8, -11, 9, 40, 59, -50, 8, 60, 126, -48, 49, 15, -52, 43,
        -69, -49, 79, -22, -24, 96,
      ],
      [
        -37, -44, -44, 108, 22, -89, 16, 16, 12, -67, 0, -24, -95, -54, -14, 3, -116, 49, -45, -25, -18, -119, -10,
        -121, -37, 18, -37, -75, -18, -40, -69, -35,
      ],
      [
        -44, 60, 56, 83, 55, -7, 56, 80, 17, -109, -14, 22, -47, 11, 14, 36, 9, 90, 22, 11, -3, -89, 101, -52, 22, 24,
        -34, -5, -11, 8, -31, 24,
      ],
      [
        -18, -16, -41, -64, -13, -46, -101, -73, 99, -58, -78, -12, -57, -37, -2, 75, -33, 1, -19, 38, 49, -70, 56,
        -102, 39, 65, -37, -25, -29, -46, 0, -13,
      ],
      [
        65, 175, -16, -96, 139, -27, 62, -44, 22, -107, -62, -13, 1, 13, 77, -173, 95, -128, 58, 4, -86, -67, 8, -197,
        -142, 134, -79, 89, 51, 48, 133, -10,
      ],
      [
        -9, 2, 15, -17, -45, -92, 10, 20, 13, 43, -20, 13, 35, 145, -76, -29, -43, 28, 69, 44, -18, 121, -46, 54, -5,
        -4, 17, -35, -73, 28, 134, -85,
      ],
      [
        -41, 32, -8, -45, 6, -59, -82, -33, -35, 3, -33, 26, -65, 71, -20, -121, 74, 81, -44, -39, -39, -38, 58, -20,
        67, 25, -84, -30, -49, 68, 28, 64,
      ],
      [
        75, -2, -36, 40, -113, -72, 36, 18, 103, -54, 63, 8, -35, -23, 66, -263, 19, -121, 33, 36, -301, -31, 102, 29,
        -64, 40, 45, 61, 68, 75, -76, 31,
      ],
      [
        -3, -66, -84, 1, -88, -3, -10, 27, -35, -80, 28, -16, -14, -22, -40, 17, -39, 14, 34, -35, -4, -81, 108, 38, 32,
        24, 18, 13, -43, -20, 15, 90,
      ],
      [
        28, -50, -54, -108, 47, -45, -19, -49, 41, -58, -5, -6, 13, 71, 20, -9, 53, 42, -11, 33, 24, -5, 46, -53, 6,
        -31, -6, 24, 10, -13, 124, 27,
      ],
      [
        20, -61, 30, -4, 10, -7, -21, 26, -41, -41, -26, 5, 65, 58, 1, 56, 23, 79, 17, 40, 31, 43, 27, 7, 60, -80, 4,
        -83, -2, 12, -23, -1,
      ],
      [
        -36, 44, -11, 5, 7, 42, -53, -8, 17, 14, -94, -24, 49, 88, -53, -36, 40, -6, -8, -57, -28, 44, -31, 23, 2, -26,
        34, 26, 22, 71, 57, -29,
      ],
      [
        38, -56, -17, 11, -14, -6, -2, 34, 31, -47, 22, -10, -45, -14, 7, 18, -38, 76, 12, 11, -23, -73, 59, 30, -6, -8,
        -14, -17, -8, 13, 4, 58,
      ],
      [
        63, -43, -44, -47, 51, 29, -11, 48, 74, -69, 33, -15, -49, -44, 32, -7, -40, 13, -16, 75, -22, -101, 8, -27,
        -12, 2, 59, 108, 30, -33, 68, 32,
      ],
      [
        13, -23, -65, -11, -63, -27, -72, -50, -17, -92, -49, -79, 1, -20, -15, -55, -3, 14, 58, 20, 11, -16, 37, -50,
        -4, 2, -26, 10, -6, 33, 22, 29,
      ],
      [
        7, -11, 73, -117, -52, 6, 15, -98, -46, -13, -63, -44, 35, -67, -73, 73, 46, 48, -37, 57, 93, -14, 40, 25, -10,
        -25, -76, -63, -17, -9, -32, 83,
      ],
      [
        17, -3, 28, 9, -18, -109, -6, 34, 4, -61, -3, 5, -13, 7, 7, 1, -70, 24, 0, 39, -9, -19, -13, -63, 18, 56, 11,
        -105, 19, -4, -33, -53,
      ],
      [
        4, -3, 8, 2, -40, -46, -17, 34, -30, -10, -23, 8, 21, -17, 30, -5, 11, 38, 54, 45, 34, 29, 18, 25, 36, 47, -27,
        -51, 12, -10, -43, 20,
      ],
      [
        -77, -69, -41, -60, -57, -28, -94, -92, 106, -54, -61, 9, -37, 16, -63, 92, 14, -43, -2, -28, 90, -110, 58,
        -110, 37, 90, -45, -101, -106, -49, 46, 31,
      ],
      [
        38, 64, 75, -25, -40, -77, 68, -26, -14, -83, 2, 17, -22, -64, 70, -45, -57, 34, 26, 37, 38, -31, 14, -13, 25,
        18, -57, -30, 22, 42, 19, 48,
      ],
      [
        16, -2, 5, -2, -34, -53, 13, 68, 49, 52, 68, 4, -14, 38, -30, 95, 60, 65, 20, 50, 16, 83, -43, -66, 62, 52, -64,
        12, -2, 79, -54, -39,
      ],
      [
        -65, 7, 6, -79, 29, -64, -86, -33, -45, 9, -39, 40, 0, 91, -16, -72, 61, 41, -18, 31, -9, -37, 42, 8, 39, 6,
        -77, -68, -67, 45, 42, 46,
      ],
      [
        32, 65, -46, 37, 21, -110, 23, -6, 188, -57, 60, -19, 32, -71, 23, -140, 98, -18, -62, -4, -222, 30, 106, -38,
        -5, 109, -8, 26, 48, 36, -79, 55,
      ],
      [
        -26, -32, -137, 11, -21, -24, -24, 38, -26, 19, 45, -37, 0, -41, -62, 31, -6, -57, 102, -32, 23, 31, 12, 10, 1,
        -15, -2, -2, -49, 11, 60, 33,
      ],
      [
        -32, 41, -111, -19, -40, -112, -45, 4, 38, -53, -35, -33, 39, 27, -52, -13, 74, 60, 26, 18, -3, 114, 74, 62, -7,
        40, -78, -77, -8, -43, 23, -12,
      ],
      [
        -43, -23, -47, 8, 16, -29, -75, -39, -68, -42, -109, -55, 19, 14, -26, 9, 8, 150, 25, -61, 0, 15, 41, 8, 55,
        -100, -25, -68, -54, -8, 16, 39,
      ],
      [
        -50, 47, -14, -17, 41, 25, -58, -27, 55, 129, -64, -37, 23, 175, -88, 42, 72, -152, -41, -26, 15, -12, -60, 19,
        -86, -9, 21, 0, 35, 96, 106, -62,
      ],
      [
        2, -16, -37, 18, -6, -5, -11, 28, -64, -104, 8, 16, 12, -82, 16, -38, -4, 152, 42, -56, -26, -15, 115, 66, 81,
        -13, -24, -16, -11, -33, -4, 100,
      ],
      [
        62, 64, -4, -15, -18, 18, -3, 115, 73, -21, 57, -37, -106, -80, -59, -36, 9, 56, 100, 47, -117, -9, 69, 9, 39,
        21, -4, 11, 33, -6, 14, -19,
      ],
      [
        33, -19, 36, -3, -138, -87, 15, 15, -42, -23, -27, -177, 9, 7, -122, 0, -20, -97, 19, 62, 14, 15, 68, 19, -41,
        39, -44, -9, -16, 47, -22, 44,
      ],
      [
        27, -42, 52, -174, -33, 73, 23, -54, 3, -13, -149, -128, 86, 27, -56, 43, 31, -70, -50, 94, 85, -58, 40, 47,
        -72, 10, -122, 12, 45, -17, -35, 92,
      ],
      [
        12, 21, -23, 89, 30, -5, 20, 18, 59, -42, -29, -13, -87, -5, 35, -57, 1, 79, -2, 17, -53, -80, -2, -24, 1, 14,
        40, 34, 16, -37, -32, -7,
      ],
      [
        -21, 50, 8, 24, 30, 14, -63, 25, 14, -21, -36, -19, -19, 37, 17, -54, 53, 72, 68, -27, 12, -17, 12, -73, -19,
        17, -7, 52, -5, 20, 6, -11,
      ],
      [
        -26, 4, 15, -37, -140, -68, -60, -43, 169, -94, -79, -48, -74, 40, -74, 103, 23, -7, 31, -57, 118, -93, 38,
        -140, 15, 78, -120, -33, -29, 51, 71, -8,
      ],
      [
        -90, 43, -117, -46, 119, -17, -92, -78, -18, -5, 41, 32, -14, -35, -81, -82, -9, -16, 17, 79, -109, -88, 51,
        -65, -79, 83, -27, 13, -66, 9, 61, 10,
      ],
      [
        -29, 40, 52, 56, 28, 3, -4, 21, 31, -90, -76, 9, 34, -22, 11, -3, -53, 20, 62, -3, -8, -40, -7, -52, -61, 5, 11,
        1, -108, 41, -3, 63,
      ],
      [
        -72, -8, 10, 9, -15, -1, 1, 14, -57, 10, -30, -43, 0, 82, -67, -83, 37, -50, -92, -48, 2, -60, 56, 16, 16, 45,
        -101, -18, -15, 120, 23, 59,
      ],
      [
        21, -6, -164, 1, 46, -65, -18, -91, 127, 2, -4, -59, -8, -80, 46, -282, 41, -17, -44, -31, -298, -54, 161, 22,
        30, 38, 22, 54, 3, 81, -56, 88,
      ],
      [
        -3, -15, -78, -11, -96, -56, -14, 36, -37, -39, 95, 22, 23, 52, -66, -2, -22, -156, 65, 12, 68, -40, 55, 2, -91,
        56, -2, -28, -63, -52, 34, 33,
      ],
      [
        -9, 2, -19, -45, -92, -113, -100, -19, -87, -43, -67, -45, -15, 111, -77, -63, -18, 30, 44, -13, 77, 64, -55,
        -49, 31, 7, -70, -108, 11, 39, 124, -42,
      ],
      [
        -28, -3, 33, 24, -74, -101, -12, -41, 28, -13, -11, 1, 97, 5, -46, -13, 91, -14, 10, -31, 52, 44, -23, -67, -16,
        17, -47, -22, -42, 62, 54, 21,
      ],
      [
        -30, 25, 26, 14, -1, 23, -1, 10, 53, -38, -89, -13, 63, 69, -69, -94, 28, -43, 22, -55, -81, 61, 23, 34, -6, 4,
        6, -5, 32, 96, 80, -17,
      ],
      [
        76, 45, 62, -34, 4, -35, 27, 25, 80, -25, -27, -69, -22, -4, -5, -14, -6, 19, 3, -15, 44, 39, 18, -20, 6, 21,
        48, 17, 57, 34, -47, -22,
      ],
      [
        55, -17, 6, -6, -55, -127, -96, -4, 41, -14, -60, -47, -33, 58, 8, -22, -7, 14, 46, -50, -6, -24, -44, -123,
        -29, 70, -37, 4, 47, 106, 108, -70,
      ],
      [
        -23, -62, -57, -27, -63, 67, 42, -46, -87, 56, -17, 28, 100, -84, 14, 89, -38, 26, -88, 9, -12, -20, 136, 35,
        67, -208, 45, 11, -52, -61, 1, 125,
      ],
      [
        -39, -33, -59, -21, -68, 64, -22, -40, -98, -2, -15, 0, 60, -27, -17, 118, -44, 46, -10, -20, 57, 54, 44, 27,
        97, -246, 0, -35, -70, -41, 37, 75,
      ],
      [
        46, 60, -16, 89, 29, -34, 78, 76, 28, 7, 85, 127, 8, -51, 91, -12, 102, -28, 35, 30, 138, 157, -51, 0, -28, 188,
        -56, -5, 58, 52, -120, -65,
      ],
      [
        11, 76, -7, -96, 98, 85, -73, -20, 133, 189, -141, -130, 2, -16, -68, 10, 109, -45, 13, 3, -5, 39, -139, 97,
        -65, 127, 130, 96, -43, 3, -72, -103,
      ],
      [
        -51, 36, -140, -53, -76, -64, -53, -71, -51, 30, -41, 5, 68, -17, -25, 3, 115, -8, -74, 24, 38, 103, 68, -29,
        -14, -45, -107, -85, -91, -84, 10, 106,
      ],
      [
        -17, 3, -89, -26, -74, 13, -13, -26, -107, -18, -27, 71, 126, -27, 15, 82, 28, 84, -22, 49, 80, 140, 88, 85, 90,
        -137, -30, -46, -38, -74, -39, 102,
      ],
      [
        47, 189, -46, -13, -42, 104, -59, 19, 97, 138, 47, 58, 63, -87, 51, 66, 171, 4, 23, 111, 11, 97, -93, -2, -103,
        -63, 2, -38, 32, -78, 38, 2,
      ],
      [
        111, 130, -45, 4, -24, 118, -53, 73, 36, 134, 110, 76, 41, -36, 63, 190, 145, 31, 125, 121, 19, 92, -49, 81,
        -30, -89, -42, 17, -14, -39, 33, 20,
      ],
      [
        -52, 85, -44, 99, -16, -31, 14, 88, 4, 42, -8, 4, 51, -102, -24, -91, 92, -113, 52, -144, 17, 3, -82, -23, -151,
        73, -51, -42, 28, -1, -90, 13,
      ],
      [
        -128, -56, -89, -7, 92, 99, -61, -94, 35, 47, -28, -159, 9, -53, -47, 128, -94, 35, 42, -256, -36, -46, 104,
        109, 80, -99, 93, 36, -100, 86, 55, 35,
      ],
      [
        108, -97, 80, -57, -96, -107, 5, -7, -86, -4, 42, 68, -90, 132, 49, -103, -42, 81, -46, 197, 3, 35, -127, -128,
        71, -47, -82, -52, 29, -50, 82, -104,
      ],
      [
        -44, 46, -36, 33, 60, -32, 19, 35, 99, 78, 58, 15, -58, -113, 43, -10, 64, -162, 26, -163, 15, -37, -50, -119,
        -67, 98, 15, 45, 21, 40, -66, -58,
      ],
      [
        114, 79, -1, -102, 171, -60, -134, -1, 153, -105, -112, -201, -59, -50, 23, -43, 81, -25, 15, -40, -58, -95, 39,
        -81, -23, 41, -21, 65, 76, 140, 0, 34,
      ],
      [
        26, 114, 120, -26, 1, 5, 75, -6, 97, -100, -125, -25, -101, 3, 62, -59, 51, 65, -22, -65, -36, 12, -8, -14, 10,
        89, 8, 17, 49, 56, 17, -39,
      ],
      [
        -68, 48, 45, -45, -134, -23, 35, -85, -109, 101, -30, 71, -8, 35, 23, -5, -40, 85, -68, -52, 23, 92, -5, 51, 62,
        -18, 23, -26, -78, -84, 27, -10,
      ],
      [
        -10, 37, -86, -86, -105, -43, -13, -68, -86, -135, -72, -42, 63, 21, -42, -37, 40, -138, 99, -2, -11, 99, -4,
        21, -37, 44, -41, -79, 3, -42, 58, 17,
      ],
      [
        35, -6, -17, 44, -49, -4, -18, 6, 45, -118, -39, -54, 23, -30, 25, -48, 56, -21, 50, -59, 22, -110, 116, -42,
        -35, 103, -66, -17, 45, 46, 42, 146,
      ],
      [
        -51, 2, 42, 52, -221, -67, 46, 37, 52, -66, 33, 18, 28, 24, -32, -92, -63, -64, -37, 31, 64, -18, 17, 38, -61,
        51, 18, 6, 32, -1, -79, 74,
      ],
      [
        -39, -27, 8, 36, -171, -66, 30, -8, 70, -70, 18, 14, -28, 43, 5, -105, -86, -82, -77, 51, 98, -63, -3, -12, -69,
        75, -37, 20, 9, -27, -53, 74,
      ],
      [
        -7, 44, -61, 42, -47, -25, 8, 37, -3, -47, -21, 49, 127, -51, 37, 56, 60, 52, 13, 7, 115, 165, 77, 130, 39, 32,
        -67, -30, 1, -37, -103, 48,
      ],
      [
        3, -30, -9, 9, 7, 10, -49, -11, -31, -55, -44, 27, 81, -18, 24, 78, -5, 147, -36, -6, 40, 16, 44, 116, 101, -4,
        45, -19, -22, -58, -26, 58,
      ],
      [
        72, 53, -23, -61, -7, 87, -13, -28, 24, 68, 0, 49, -25, 142, -19, -57, -51, 78, -55, 240, -36, -35, 31, 101, 1,
        19, 120, 81, -44, -80, 32, 70,
      ],
      [
        -33, 110, -110, -84, 58, 10, 56, -22, 53, 11, 15, -14, 218, 12, 33, -52, 33, 58, -19, -37, -3, 204, -70, 15, 70,
        22, -15, 52, 48, 99, -6, -48,
      ],
      [
        -70, 22, -102, 59, 92, -95, -25, 44, -11, -25, 47, -24, -151, -77, -165, 83, -61, -19, 48, -32, 92, 15, 63, -69,
        -19, 56, -124, -28, -84, -1, 64, -25,
      ],
      [
        137, 29, 98, -152, -116, 9, 17, -78, 50, -189, -55, -32, 272, -68, 148, -132, 14, 24, -94, 38, -60, 19, 138,
        153, -43, -24, 124, 43, 117, -58, -49, 156,
      ],
      [
        20, 100, 42, -18, 64, -10, 70, 67, 44, 21, 131, 70, 129, 70, -15, 56, -34, 14, -68, 132, -23, 99, 112, 190, -21,
        96, 159, 10, -4, -58, -119, 54,
      ],
      [
        78, 63, -46, -102, -57, -1, 62, -4, 36, 46, -129, -151, -135, -117, 48, 41, 80, -8, 101, -80, 71, 72, -36, 28,
        60, 77, -33, 72, 79, 51, 74, -124,
      ],
      [
        73, -14, -68, 19, -133, -126, -16, 38, -12, -31, -29, -105, 70, -101, -93, 12, 71, -48, 34, -5, 50, 16, 92, -56,
        65, 36, -82, 23, 38, -55, -135, 96,
      ],
      [
        -179, 26, -102, 13, -59, 18, -138, -51, -163, -105, -53, -158, -67, 14, -232, 6, -30, 104, -95, -37, -40, 10,
        19, -28, 47, -52, -153, -99, -70, -35, -54, 28,
      ],
      [
        -53, -30, 0, -72, -30, -71, 8, -59, 49, -62, -7, 69, 57, 46, 31, -70, -8, 16, 42, 21, -128, -59, 0, -20, -109,
        -47, -11, -7, 29, -50, 28, 13,
      ],
      [
        21, -40, 52, -65, 0, 7, -94, 5, 15, -13, 36, 29, 38, 68, 46, 100, -82, 28, -137, 59, 60, 30, -51, 183, -42, -90,
        82, 18, 44, -5, -209, 10,
      ],
      [
        -48, 24, -196, -86, 30, 19, 3, -63, -72, -123, -82, -181, 29, -70, -4, -99, -8, 27, -78, -107, 69, -37, -189,
        -30, -32, -68, -65, -73, 41, 45, -45, -73,
      ],
      [
        7, -31, 38, -3, -41, -81, 50, 25, 17, 45, -7, -118, 77, -115, -16, 94, 66, -75, -111, 34, 45, 85, 31, -3, 49,
        -33, -140, -89, 99, -59, -166, 47,
      ],
      [
        -4, 47, -13, 12, -54, 10, 25, -26, -105, -31, -66, -56, 66, 29, -43, 21, -51, -81, -51, 66, 70, 106, -133, -122,
        -47, 30, -34, -68, 11, -2, 16, -202,
      ],
      [
        26, -96, -29, 22, -37, 46, 48, 28, 55, -74, 60, 82, 57, -65, 86, -65, -77, -51, -68, 64, -108, -33, 63, 48, -81,
        -76, 143, 50, 50, 15, -63, 41,
      ],
      [
        37, 94, -85, -103, 146, 33, -10, 10, 4, -26, 37, 82, -39, -81, 82, -80, 12, 15, 77, 92, -54, -48, 51, 25, 103,
        100, 48, 31, -6, -72, 27, 14,
      ],
      [
        -19, 53, -17, -18, 192, 4, -20, 55, -34, -16, 29, 14, -123, -46, 8, 24, -57, -34, 29, 53, -41, 8, 84, -3, 78,
        111, -49, -2, -22, -85, -69, -36,
      ],
      [
        44, -47, -81, -73, -39, 25, -16, -189, -96, 95, -87, -103, -110, -223, 89, 65, -86, 3, -75, -156, 19, 3, -77,
        -17, 55, -67, 31, -10, 57, 48, -87, -133,
      ],
      [
        84, 57, -12, -55, 7, 63, 4, -37, 23, -81, -8, -13, 94, -90, 76, 43, 31, -145, 48, -2, -21, 45, 43, 90, -86, 13,
        90, 22, 48, 20, 89, -5,
      ],
      [
        13, 81, -40, -1, 14, -33, -11, 17, -64, -98, 46, -34, 15, 28, 21, 50, -1, -98, -159, 29, 84, 103, -24, -87, -12,
        59, -132, -48, -4, -7, -40, -6,
      ],
      [
        67, 1, -54, 5, -3, -55, -74, -50, -74, -107, 36, -14, 79, -163, 5, -45, 14, 47, 24, -111, 94, -20, -88, -41, 8,
        5, -120, 24, 65, 22, 16, 18,
      ],
      [
        -72, -9, -39, 23, 22, -48, -67, -5, -30, 4, 56, -44, 23, -59, -88, -71, -41, -59, 116, 0, 4, 114, -137, -34,
        -72, -61, -45, -19, -230, -20, 108, -97,
      ],
      [
        -8, 121, -151, 28, -92, -11, -22, -39, -81, -80, -59, -160, -57, -55, -133, -61, -41, 40, 59, -117, 77, 37, 28,
        -29, 6, 64, -118, -2, -32, 18, 2, 59,
      ],
      [
        18, 6, -51, 23, -4, 48, -13, 24, 22, -14, 25, 7, -47, 24, 35, -78, -44, -64, 39, 44, -191, -14, -17, 24, -57,
        11, 98, 121, -12, 65, -35, -96,
      ],
      [
        26, -27, -73, -44, -8, 86, -9, -78, -55, 15, -88, 30, 5, 167, 9, 120, -5, -98, -35, 88, 24, 26, -17, 27, -94,
        -62, -17, 74, 8, 62, 64, 39,
      ],
      [
        -68, 34, -55, -99, -46, -31, -3, -139, -46, -104, -61, -42, -108, 20, -22, -53, 5, 104, -183, -35, 62, -6, 78,
        -100, 112, 21, -164, -71, -54, 22, -25, 109,
      ],
      [
        47, -10, -11, -132, 64, -159, -26, -112, -1, -119, -76, 12, 0, -34, 42, -3, -11, -11, -17, 67, -7, -31, -20,
        -71, -17, 70, -97, -53, 35, -141, 101, -60,
      ],
      [
        -50, 111, -60, -12, 174, 79, -32, -19, 177, 22, 52, -82, 20, -26, -4, -69, 31, -146, -131, -153, -317, 38, -201,
        72, -110, -33, 103, 217, -27, 162, -29, -288,
      ],
    ],
    output: [
      264, -292, 359, 269, -422, -376, 272, 274, -404, -543, 309, 330, -402, 391, 280, -395, -362, -243, 326, 369, -359,
      -371, -294, -373, -275, -272, -373, -328, 296, 269, 358, -272, 46,
    ],
  },
  title: {
    centres: [
      0.167, 0.232, 0.0948, 0.0205, 0.132, 0.055, 0.18, 0.124, 0.127, 0.125, 3.35, 0.0743, 0.244, 0.213, 0.478, 0.44,
      0.36, 0.261, 0.634, 0.458, 0.601, 0.369, 0.0577, 0.186,
    ],
    scales: [
      3.38, 3.06, 4.2, 6.67, 3.67, 5.34, 3.29, 3.77, 3.72, 3.76, 1.37, 4.66, 3.02, 2.82, 3.12, 4.04, 3.49, 4.4, 5.18,
      5.51, 0.984, 0.82, 5.22, 3.26,
    ],
    hidden: [
      [168, -17, 194, -69, 281, 201, -228, 73, -148, -223, -105, -318],
      [184, 56, 234, -198, 262, 378, -276, 113, -13, -176, -29, -324],
      [108, 167, 225, 101, 108, 56, -63, 126, 51, 171, 95, -122],
      [80, -253, -13, 51, 73, 189, 97, -175, -24, 79, -9, 54],
      [214, -254, 397, -23, 283, 163, 82, -513, 17, -141, -223, -9],
      [76, -78, 80, -100, -35, 122, -45, -332, -211, -345, -59, 6],
      [112, -220, 288, 103, 167, 85, 135, -344, 43, -26, -217, 79],
      [14, -230, 110, 88, -56, 133, 179, -367, -131, -252, -55, 143],
      [177, -272, 272, -209, 158, 243, -130, -357, -288, -33, -38, 159],
      [-166, 78, -118, -103, -185, -81, -115, 93, 159, 246, 242, 36],
      [-51, -214, 88, 380, -174, 181, 377, -163, -33, -254, -316, -108],
      [-153, 17, -58, 2, -160, -24, -162, 65, 96, 98, 177, 61],
      [54, -308, 145, 233, -108, 150, 194, -119, 228, 266, -7, 152],
      [-554, -223, -476, 538, -553, -309, 458, -105, 289, 233, -206, 330],
      [185, -355, 208, 52, 151, -129, 54, -201, -202, -371, -248, 5],
      [130, -254, 245, 144, 96, -86, 225, -278, -218, -424, -337, -155],
      [-111, -279, -193, 82, 0, 133, 168, -211, -234, -368, -210, -6],
      [209, -212, -5, 252, 251, 101, 369, -36, 114, 5, -154, 139],
      [-117, -55, -251, -51, -202, 146, 123, -213, 245, -12, -91, 330],
      [-11, 254, 127, 139, 108, 313, 74, 166, 277, -55, 71, 76],
      [124, -46, 90, 20, 137, 195, -54, 39, -83, 160, 38, -340],
      [-152, 310, -106, 94, -341, -111, 145, 406, 126, 210, 287, -238],
      [15, 282, 73, -226, 23, 82, -250, 248, 102, 360, 295, -244],
      [14, 115, 34, -113, 83, 194, -126, 132, -71, -17, 92, -224],
      [18, 247, -138, 239, -25, -316, 195, 296, 376, 568, 290, 650],
    ],
    output: [356, -455, 580, -543, 427, 498, -527, -456, -640, -454, -533, -451, 40],
  },
  author: {
    centres: [
      0.0168, 0.0202, 0.0195, 0.0613, 0.0306, 0.0523, 0.159, 0.167, 0.0712, 0.229, 0.182, 2.44, 0.272, 0.316, 0.257,
      0.135, 0.0538, 0.0528, 0.0271, 0.00464, 0.018, 0.101, 0.195, 1.04, 0.0744, 2.07, 0.817, 3.14, 2.22, 0.249, 0.0629,
      0.154, 0.178, 0.132, 0.044, 0.14, 0.0192, 1.65, 0.161, 0.211, 0.0219, 0.018, 0.0149, 0.306, 0.0551, 0.0121,
      0.0125, 0.2,
    ],
    scales: [
      6.67, 6.67, 6.67, 5.08, 6.67, 5.46, 3.43, 3.37, 4.75, 3.07, 3.28, 1.51, 2.95, 2.9, 2.99, 3.64, 5.39, 5.44, 6.67,
      6.67, 6.67, 3.42, 3.21, 0.914, 4.66, 0.966, 2.91, 0.551, 0.508, 3.01, 5.02, 3.47, 3.3, 3.67, 5.92, 3.6, 6.67,
      1.58, 3.41, 3.14, 6.67, 6.67, 6.67, 2.91, 5.33, 6.67, 6.67, 3.18,
    ],
    hidden: [
      [-419, -357, 102, -218, 37, 69, -61, 78, 111, -278, -178, 50],
      [-408, -357, 150, -287, 107, 146, -281, 121, 79, -660, -297, 82],
      [-418, -307, 92, -233, 68, 129, -241, 132, -39, -628, -350, 98],
      [-79, -276, 201, -111, 195, 208, -155, 190, 144, -67, -69, 167],
      [-151, 173, 22, -104, 98, 73, 171, 81, 53, 14, -73, 55],
      [-111, -176, 78, -57, 169, 94, -199, 86, 127, 39, -369, 128],
      [195, -461, 53, -156, -225, 83, 248, 205, 166, -122, -553, 161],
      [-362, -140, 138, -168, 27, 66, 33, 109, 53, 144, -87, 94],
      [-83, -99, 179, -316, 38, 180, 50, 175, 155, -14, -173, 176],
      [406, -74, 245, -299, 169, 160, -182, 113, 92, 440, 10, 59],
      [-268, 272, 155, 60, 153, 175, -80, 96, 81, -597, 121, 65],
      [-308, -294, 10, 138, 25, 74, -288, 23, -5, 240, 94, 39],
      [130, 112, 82, -202, -8, 4, 125, 104, 70, -335, -225, 64],
      [-180, -131, 88, -49, 202, 150, -48, 100, 146, 185, 4, 101],
      [-57, -344, 39, -194, 175, 101, 36, 18, 27, 215, -304, 37],
      [-138, 96, -113, 331, -112, -68, -97, -100, -42, -132, 126, -93],
      [12, -213, -9, 59, -80, 10, -247, -20, -88, 46, 70, -10],
      [-176, -23, -105, 397, -167, -113, -196, -163, -121, -41, 393, -152],
      [-297, -15, -37, 8, -66, -96, -172, -62, -33, -112, -38, -29],
      [285, 181, 82, 99, -48, 39, -201, -94, -124, -188, -314, -9],
      [145, -15, -216, -213, 91, -182, -100, 18, 116, -142, -81, 108],
      [53, 30, -3, -99, -302, 17, -111, -65, -101, -10, 95, -34],
      [162, 436, -131, 287, -307, -182, -223, -194, -174, 231, -180, -160],
      [91, -279, -91, -171, -69, -92, 490, -61, -11, 825, -347, -27],
      [-9, -281, 171, -133, 89, 124, -96, 196, 170, -189, -207, 202],
      [-45, 0, -150, 82, -382, -282, -111, -141, -43, 453, -1, -104],
      [-20, -101, 28, -81, -123, -24, -178, 104, 127, 33, -80, 100],
      [300, -18, -136, 10, -128, -153, 258, -137, -114, 532, -44, -148],
      [268, -6, 39, -94, 48, 50, 162, -8, 8, 354, -97, -23],
      [-331, 119, 75, 153, -46, -29, -305, 152, 115, -213, 36, 143],
      [81, -83, 61, 57, -14, 54, -149, 113, 117, -6, 79, 91],
      [384, 39, -154, -463, 94, -155, 141, -202, -155, 449, -361, -147],
      [170, 279, -74, 69, 63, -82, 10, -145, -55, -13, -187, -77],
      [162, 282, -12, 203, -72, -67, 317, -106, -83, -170, 170, -107],
      [-41, 110, -47, -99, 10, -66, 64, -68, -49, 1, 57, -76],
      [-348, 276, 39, 52, 56, 70, -242, 1, 80, 224, -19, 46],
      [-319, -325, -108, 288, -107, -78, -173, -157, -126, 213, 244, -165],
      [16, 315, 42, -248, 251, 222, -33, 174, 79, -106, -187, 101],
      [9, -38, 88, 28, 118, 100, 4, 67, 46, -174, 68, 70],
      [-118, -4, -20, -83, -218, -19, -258, 156, 142, 39, -31, 152],
      [206, 57, -19, -17, 3, 2, 192, -1, 12, -246, 287, 4],
      [-120, 195, 39, -153, 50, 57, 178, -4, -25, -265, 143, -21],
      [-275, -172, -20, 89, -59, -14, 258, -51, -17, -154, 255, -44],
      [-46, -51, -33, 174, 2, -42, -59, -69, -69, -118, -40, -43],
      [203, 124, 102, -172, 81, 76, -177, 0, 106, 155, -258, 0],
      [50, 423, 1, 20, -217, -38, 43, 6, -36, -136, -2, -20],
      [-239, 327, -42, -47, -67, -33, 129, -31, 35, -90, 167, -19],
      [55, 6, 97, 59, 36, 85, -129, -27, -74, 187, -330, -1],
      [832, 735, -269, 841, -397, -411, 646, -321, -230, 1281, 669, -219],
    ],
    output: [-618, -655, 332, -622, 347, 356, -683, 379, 199, -807, -869, 261, -61],
  },
  date: {
    centres: [
      0.109, 0.0122, 0.0103, 0.153, 0.0918, 0.571, 0.0828, 0.109, 0.0157, 0.628, 3.01, 2.26, 2.84, 0.269, 0.148, 0.0445,
      0.413, 0.0968, 0.203, 0.0566, 0.377, 0.843, 0.862, 1.68, 0.0202, 1.68, 0.216, 0.147, 0.0222, 0.00825, 0.0122,
      0.353, 0.0375, 0.00555, 0.00714, 0.244,
    ],
    scales: [
      3.97, 6.67, 6.67, 3.48, 4.26, 3.78, 4.45, 3.97, 6.67, 4.94, 0.512, 0.501, 0.895, 2.96, 3.52, 5.89, 2.94, 4.16,
      3.17, 5.27, 2.9, 1.28, 1.29, 1.58, 6.67, 1.67, 3.12, 3.53, 6.67, 6.67, 6.67, 2.89, 6.38, 6.67, 6.67, 3.02,
    ],
    hidden: [
      [120, -438, 28, 61, -98, -82, -55, 26, 6, -340, 41, -17],
      [-276, 100, 148, -215, 54, 174, 49, 222, 136, -462, 118, -21],
      [-326, 454, 378, -269, 358, 394, 315, 386, 403, -475, -473, 330],
      [-352, 180, 314, 28, -17, 287, -49, -100, -108, -94, 231, 142],
      [35, 52, 132, -111, -46, 90, -64, 76, 41, 44, 181, 56],
      [-44, -12, 304, -316, 272, -108, 55, 543, 239, 456, -497, 203],
      [-43, -39, -230, -66, -133, -301, -223, -5, -441, -166, 322, -208],
      [-173, 121, 147, -159, 97, -154, -66, 7, 164, -210, 134, 63],
      [156, -217, -194, -320, -137, -154, -363, -95, -110, 49, -97, -240],
      [-66, -15, 331, 17, 354, -6, 83, 430, 260, 508, -158, 203],
      [7, -64, -211, 294, -275, 28, -167, -194, -302, 298, -219, -198],
      [-2, -62, -43, 355, -123, 140, -162, -209, -141, 360, -177, -90],
      [-67, -110, -77, 114, -51, -15, -41, -132, 63, 675, -120, -55],
      [53, 11, 93, 196, 47, 74, 27, -9, 105, 165, -104, 89],
      [-501, -25, 25, -338, 48, 101, 97, 26, 52, -730, 163, 77],
      [122, 142, 78, -73, -57, 149, -162, -264, -235, -350, -89, 109],
      [-13, -39, -158, 311, 219, -50, 16, -16, -33, 209, -122, -122],
      [-15, 32, -389, 55, -78, -2, 18, -256, 14, 60, 105, -81],
      [-147, -118, 53, 4, -173, -59, -12, -139, 89, 419, -22, 11],
      [-33, -121, 41, 62, -307, 86, -171, -108, -101, 204, 168, 13],
      [-241, -230, -49, -44, -46, 9, 91, 56, -48, -116, 182, -32],
      [565, -313, -151, 523, -318, -39, -305, -198, -209, 526, 208, -383],
      [124, -258, 44, 74, -40, -375, -277, 132, 150, 39, 344, -172],
      [86, -41, 22, 236, -45, -38, -47, -78, 149, 155, 89, -90],
      [273, -133, -251, -82, -216, 29, -251, -332, -264, 407, 380, -226],
      [-32, 157, 112, -319, 120, 372, 39, -217, -160, 74, -179, 177],
      [-260, 75, 15, 194, -22, -221, 9, 18, -11, -157, 43, 30],
      [403, 32, -36, -443, 56, 189, 147, -92, 242, 317, -364, 49],
      [258, -33, 87, -368, 89, 184, 12, 83, 95, 333, 11, 1],
      [157, -209, 125, -16, 95, -51, -12, 94, -20, -61, 83, 33],
      [275, -202, -187, 430, -221, -18, -254, -199, -124, -106, 570, -260],
      [-288, -84, 48, 207, 143, 21, -61, 41, 102, -272, 228, 75],
      [196, -167, 173, -60, 71, -111, 71, 192, 8, 147, -209, 78],
      [386, -137, 19, 118, 46, -75, -49, 44, -124, 147, -22, -22],
      [-46, -62, -94, -80, -42, 37, 49, -31, 113, -70, 76, 24],
      [46, 279, 11, 179, -182, 293, 87, -142, 85, 14, -100, 22],
      [778, -119, -41, 808, -16, -190, -1, 57, -23, 961, 41, 160],
    ],
    output: [-880, 486, 470, -916, 361, 592, 287, 369, 530, -958, -490, 432, -565],
  },
};
