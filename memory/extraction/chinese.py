"""Recognises Chinese text, and folds it onto the form in which its phrases are listed."""

import re

# Only the characters that cues and common words are made of.
_TRADITIONAL = (
    "們這個項倉庫碼專團隊統產組從現開後來請別準許記筆憶說講補紹點聲訴順參線紅鐵規慣則約範標為絕對遠時況嚴終總寫過"
    "採給幫複復併發確問盡經沒無論語電腦機優證務須應該當強調麼簡體溝結註釋廢話戶數據測試預環歡習討厭愛煩風輯稱閱讀"
    "礙區業負責學轉觸門編術運維設計驗師員構實創長醫會決選擇棄換遷託義動單連網內級張離號縮週兩壞訓虧淚導錯禍於報辦"
    "關靜丟掛鎖敗檔斷進類賴誌變裝異狀態鈕頁彈輸側邊欄擊滾顯顏樣畫錄題腳圖剛裡裏嗎萬覺慮隨議薦聽譯潤饋詞暫臨馬輪繼"
    "續檢刪謝條還與讓並將僅佈處"
)
_SIMPLIFIED = (
    "们这个项仓库码专团队统产组从现开后来请别准许记笔忆说讲补绍点声诉顺参线红铁规惯则约范标为绝对远时况严终总写过"
    "采给帮复复并发确问尽经没无论语电脑机优证务须应该当强调么简体沟结注释废话户数据测试预环欢习讨厌爱烦风辑称阅读"
    "碍区业负责学转触门编术运维设计验师员构实创长医会决选择弃换迁托义动单连网内级张离号缩周两坏训亏泪导错祸于报办"
    "关静丢挂锁败档断进类赖志变装异状态钮页弹输侧边栏击滚显颜样画录题脚图刚里里吗万觉虑随议荐听译润馈词暂临马轮继"
    "续检删谢条还与让并将仅布处"
)
_FOLD = str.maketrans(_TRADITIONAL + "，；：？（。！", _SIMPLIFIED + ",;:?(,,")
# Left to `re` to compile on first use: a range this wide takes milliseconds.
_HAN = "[一-鿿]"
PAUSE = f"(?<={_HAN}) +(?={_HAN})"


def is_in(text: str) -> bool:
    return re.search(_HAN, text) is not None


def normalise(text: str) -> str:
    """Fold onto simplified characters and ASCII marks. Many people type a space for a comma."""
    return re.sub(PAUSE, ",", text.translate(_FOLD))
